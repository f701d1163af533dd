"""The functions of include/quantlib/api.h."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_BUILT = Path(__file__).parents[2] / "build" / "libquantlib.so"
library = ctypes.CDLL(os.environ.get("QUANTLIB_LIBRARY", str(_BUILT)))
library.last_error.restype = ctypes.c_char_p
library.serialized_name.restype = ctypes.c_char_p
library.cuda_device_name.restype = ctypes.c_char_p


class Backend(NamedTuple):
    quantize: Callable[..., int]
    dequantize: Callable[..., int]
    fake_quantize: Callable[..., int]
    observe: Callable[..., int]
    int_repr: Callable[..., int]
    embedding_bag: Callable[..., int]
    unique: Callable[..., int]


REFERENCE = Backend(
    library.ref_quantization,
    library.ref_dequantization,
    library.ref_fake_quantize,
    library.ref_observe,
    library.ref_int_repr,
    library.ref_embedding_bag,
    library.ref_unique,
)
CUDA = Backend(
    library.cuda_quantization,
    library.cuda_dequantization,
    library.cuda_fake_quantize,
    library.cuda_observe,
    library.cuda_int_repr,
    library.cuda_embedding_bag,
    library.cuda_unique,
)


def gpu_name() -> str:
    """The GPU that `CUDA` runs on, or "" if there is none."""
    return (library.cuda_device_name() or b"").decode()


def check(status: int) -> None:
    if status:
        raise ValueError(library.last_error().decode())
