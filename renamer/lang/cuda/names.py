"""What CUDA and its kin add to C++: qualifiers, and names that every kernel sees without an include."""

import re

KERNEL_QUALIFIERS = frozenset({"__global__", "__kernel"})
QUALIFIERS = KERNEL_QUALIFIERS | {
    *("__constant__", "__device__", "__forceinline__", "__grid_constant__", "__host__", "__managed__"),
    *("__noinline__", "__shared__", "__constant", "__global", "__local", "__private"),
}
QUALIFIERS_WITH_ARGUMENTS = frozenset({"__align__", "__cluster_dims__", "__launch_bounds__", "__maxnreg__"})
BUILTIN_VARIABLES = frozenset({"blockDim", "blockIdx", "gridDim", "threadIdx", "warpSize"})

# Of the vector types, the runtime's structures, cooperative groups, Thrust and CUB.
_MEMBERS = """
x y z w s0 s1 s2 s3 lo hi width height depth pitch ptr xsize ysize name major minor type device kind extent
totalGlobalMem sharedMemPerBlock sharedMemPerMultiprocessor regsPerBlock warpSize maxThreadsPerBlock
maxThreadsDim maxGridSize clockRate totalConstMem multiProcessorCount maxThreadsPerMultiProcessor
l2CacheSize memoryClockRate memoryBusWidth computeMode integrated numRegs sharedSizeBytes devicePointer
hostPointer gridDim blockDim stream attrs numAttrs id val func res resType addressMode filterMode readMode
normalizedCoords thread_rank group_index thread_index num_threads meta_group_rank shfl shfl_down shfl_up
shfl_xor ballot num_elements on Sum Reduce Load Store Sort Current Alternate ExclusiveSum InclusiveSum
TempStorage key
"""
MEMBERS = frozenset(_MEMBERS.split())

_BUILTIN = re.compile(
    r"(?:make_)?(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]|dim3"
    r"|atomic(?:Add|And|CAS|Dec|Exch|Inc|Max|Min|Or|Sub|Xor)(?:_block|_system)?"
)
_API = re.compile(
    r"cooperative_groups|cub|nvcuda|thrust|(?:make_)?half2?|CU[a-z]\w+|__\w+"
    r"|(?:cuda|cu|cublas|cudnn|cufft|curand|cusparse|nccl|nvrtc|hip)[A-Z]\w+"
)


def is_cuda_file(path: str) -> bool:
    return path.endswith((".cu", ".cuh", ".hip"))


def is_builtin(name: str) -> bool:
    """Whether the compiler declares it globally in every CUDA file."""
    return name in BUILTIN_VARIABLES or _BUILTIN.fullmatch(name) is not None


def is_api_name(name: str) -> bool:
    """Whether it is built in, or is spelled as the names of CUDA's libraries are."""
    return is_builtin(name) or _API.fullmatch(name) is not None
