"""Headers that a compiler finds without being told where."""

import os
from functools import cache

_FOLDERS = ("sys/", "arpa/", "netinet/", "bits/", "thrust/", "cub/", "cuda/std/")
_NAMES = frozenset(
    f"{name}.h"
    for name in """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg
    stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time
    uchar wchar wctype
    aio alloca byteswap cpio dirent dlfcn elf endian err error execinfo fcntl features fnmatch ftw getopt
    glob grp iconv ifaddrs langinfo libgen libintl link malloc memory monetary mqueue net/if netdb paths
    poll pthread pwd regex sched search semaphore spawn strings syslog tar termios ucontext ulimit unistd
    utime utmp wordexp
    arm_neon arm_sve cpuid cxxabi emmintrin immintrin intrin omp unwind x86intrin xmmintrin
    direct io process windows winsock2
    cooperative_groups cublas_v2 cuda cuda_bf16 cuda_fp16 cuda_fp8 cuda_runtime cuda_runtime_api cufft
    curand curand_kernel cusparse device_launch_parameters driver_types math_constants mma nvrtc vector_types
    """.split()  # noqa: SIM905
)
_INSTALLED = ("/usr/include/", "/usr/local/include/")


def is_standard_header(spelling: str) -> bool:
    """C, C++, POSIX, the compilers and CUDA. The standard library's C++ headers have no extension."""
    return spelling in _NAMES or spelling.startswith(_FOLDERS) or spelling.isidentifier()


@cache
def is_installed_header(spelling: str) -> bool:
    return any(os.path.isfile(folder + spelling) for folder in _INSTALLED)
