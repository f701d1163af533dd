"""Affine quantisation, on the GPU or on the reference backend."""

from .native import CUDA, REFERENCE, Backend, gpu_name
from .operators import dequantize, embedding_bag, fake_quantize, int_repr, observe, quantize, unique
from .tensor import DataType, Observed, QuantizationInfo, Tensor

__all__ = [
    "CUDA",
    "REFERENCE",
    "Backend",
    "DataType",
    "Observed",
    "QuantizationInfo",
    "Tensor",
    "dequantize",
    "embedding_bag",
    "fake_quantize",
    "gpu_name",
    "int_repr",
    "observe",
    "quantize",
    "unique",
]
