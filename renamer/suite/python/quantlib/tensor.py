"""The types of include/quantlib/types.h, and a tensor that holds them."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from .native import library


class DataType(IntEnum):
    Float32 = 0
    QuantisedAsymm8 = 1
    QuantisedSymm16 = 2


ELEMENTS = {
    DataType.Float32: ctypes.c_float,
    DataType.QuantisedAsymm8: ctypes.c_uint8,
    DataType.QuantisedSymm16: ctypes.c_int16,
}


def array(element: type, values: Sequence[float]) -> ctypes.Array:
    return (element * len(values))(*values)


class QuantizationInfo(ctypes.Structure):
    """A scale and a zero point for each channel. Element `i` is in channel `i // inner % channels`."""

    _fields_ = (
        ("scales", ctypes.POINTER(ctypes.c_float)),
        ("zero_points", ctypes.POINTER(ctypes.c_int32)),
        ("channels", ctypes.c_int64),
        ("inner", ctypes.c_int64),
    )

    def __init__(self, scales: Sequence[float], zero_points: Sequence[int], inner: int = 1) -> None:
        if len(scales) != len(zero_points):
            raise ValueError("each channel needs a scale and a zero point")
        super().__init__(
            array(ctypes.c_float, scales), array(ctypes.c_int32, zero_points), len(scales), inner
        )


class Observed(ctypes.Structure):
    """A moving average of each batch's extremes."""

    _fields_ = (("low", ctypes.c_float), ("high", ctypes.c_float))

    def __init__(self) -> None:
        super().__init__(math.inf, -math.inf)


class Tensor(NamedTuple):
    name: str
    values: list[float]
    data_type: DataType = DataType.Float32
    info: QuantizationInfo | None = None

    def serialize(self) -> dict[str, object]:
        """As it is saved in a model file."""
        type_name = library.serialized_name(self.data_type).decode()
        return {"kind": "tensor", "name": self.name, "type": type_name, "values": self.values}
