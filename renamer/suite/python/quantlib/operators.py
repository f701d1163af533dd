"""Each operation, on the backend that it is given."""

from collections.abc import Sequence
from ctypes import byref, c_float, c_int32, c_int64, c_uint8

from .native import Backend, check
from .tensor import ELEMENTS, DataType, Observed, QuantizationInfo, Tensor, array


def quantize(
    backend: Backend, values: Sequence[float], to: DataType, info: QuantizationInfo, name: str = "tensor"
) -> Tensor:
    stored = (ELEMENTS[to] * len(values))()
    check(backend.quantize(array(c_float, values), c_int64(len(values)), to, byref(info), stored))
    return Tensor(name, list(stored), to, info)


def dequantize(backend: Backend, tensor: Tensor, name: str = "tensor") -> Tensor:
    stored, real = array(ELEMENTS[tensor.data_type], tensor.values), (c_float * len(tensor.values))()
    check(backend.dequantize(stored, c_int64(len(stored)), tensor.data_type, byref(tensor.info), real))
    return Tensor(name, list(real))


def fake_quantize(
    backend: Backend, values: Sequence[float], to: DataType, info: QuantizationInfo, name: str = "tensor"
) -> tuple[Tensor, list[bool]]:
    """The rounded values, and for each whether its gradient passes."""
    rounded, mask = (c_float * len(values))(), (c_uint8 * len(values))()
    check(backend.fake_quantize(array(c_float, values), c_int64(len(values)), to, byref(info), rounded, mask))
    return Tensor(name, list(rounded)), list(map(bool, mask))


def observe(
    backend: Backend,
    values: Sequence[float],
    observed: Observed,
    to: DataType = DataType.QuantisedAsymm8,
    momentum: float = 0.25,
    name: str = "tensor",
) -> Tensor:
    """Update `observed` with this batch, and fake quantise the batch to that range."""
    batch, rounded = array(c_float, values), (c_float * len(values))()
    check(backend.observe(batch, c_int64(len(batch)), to, c_float(momentum), byref(observed), rounded))
    return Tensor(name, list(rounded))


def int_repr(backend: Backend, tensor: Tensor) -> list[int]:
    stored, widened = array(ELEMENTS[tensor.data_type], tensor.values), (c_int32 * len(tensor.values))()
    check(backend.int_repr(stored, c_int64(len(stored)), tensor.data_type, widened))
    return list(widened)


def embedding_bag(
    backend: Backend, table: Tensor, bags: Sequence[Sequence[int]], name: str = "tensor"
) -> Tensor:
    """For each bag, the sum of its rows. `table` is `DataType.QuantisedAsymm8`, with a channel a row."""
    if (
        table.data_type != DataType.QuantisedAsymm8
        or len(table.values) != table.info.channels * table.info.inner
    ):
        raise ValueError("the table must hold bytes, with one channel for each row")
    indices, offsets = [], [0]
    for bag in bags:
        indices += bag
        offsets.append(len(indices))
    rows, sums = array(c_uint8, table.values), (c_float * (len(bags) * table.info.inner))()
    members, starts = array(c_int64, indices), array(c_int64, offsets)
    check(backend.embedding_bag(rows, byref(table.info), members, starts, c_int64(len(bags)), sums))
    return Tensor(name, list(sums))


def unique(backend: Backend, keys: Sequence[int], limit: int) -> list[int]:
    """The distinct keys, in order. Each is below `limit`."""
    distinct, found = (c_int64 * len(keys))(), c_int64()
    check(backend.unique(array(c_int64, keys), c_int64(len(keys)), c_int64(limit), distinct, byref(found)))
    return distinct[: found.value]
