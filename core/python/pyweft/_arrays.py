"""Arrays on devices, and the ways in and out."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _weft

DeviceLike = _weft.Device | str | None

_DLPACK_CPU = 1
_DLPACK_BACKENDS = {_DLPACK_CPU: "cpu", 2: "cuda", 10: "hip"}


def device_of(device: DeviceLike, *operands: Any) -> _weft.Device:
    """The one that is named, or else where an operand is, or else the default."""
    if device is not None:
        return _weft.device(device) if isinstance(device, str) else device
    for operand in operands:
        where = getattr(operand, "device", None)
        if isinstance(where, _weft.Device):
            return where
        if _is_on_a_card(operand):
            return _dlpack_device(operand)
    return _weft.default_device()


def _is_on_a_card(x: Any) -> bool:
    return hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] != _DLPACK_CPU


def _dlpack_device(x: Any) -> _weft.Device:
    kind, number = x.__dlpack_device__()
    if kind not in _DLPACK_BACKENDS:
        raise BufferError(f"Weft cannot share the memory of DLPack's device type {kind}")
    return _weft.device(f"{_DLPACK_BACKENDS[kind]}:{number}")


def value_type(*dtypes: DTypeLike) -> np.dtype[Any]:
    """That in which Weft computes with all of these. Integers count as float64."""
    given = [np.dtype(dtype) for dtype in dtypes]
    if any(dtype.kind not in "biufc" for dtype in given):
        raise TypeError(f"Weft computes with numbers, not with {', '.join(map(str, given))}")
    is_single = all(dtype.char in "efF" for dtype in given)
    return np.dtype("fFdD"[2 * (not is_single) + any(dtype.kind == "c" for dtype in given)])


class Array:
    """Numbers in the memory of one device. `to_device` and `from_dlpack` make one.

    Calls that are given an Array return one. NumPy, CuPy, PyTorch and JAX take it without a copy
    through their `from_dlpack`.
    """

    def __init__(self, held: _weft.Array) -> None:
        self._held = held

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._held.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._held.dtype)

    @property
    def device(self) -> _weft.Device:
        return self._held.device

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        return self._held.numpy()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.device.backend == "cpu" and not copy:
            return self._held.shared_numpy()
        if copy is False:
            raise ValueError(f"NumPy needs a copy of an array on {self.device.id}")
        return self.numpy()

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._held.dlpack_device

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        # The work that made the array has ended, so any stream may read it.
        where = (
            self.device
            if dl_device is None or tuple(dl_device) == self.__dlpack_device__()
            else None
        )
        if where is None and (copy is False or dl_device[0] != _DLPACK_CPU):
            raise BufferError(f"the array is on {self.device.id}")
        held = (
            self._held.copy(where or _weft.device("cpu")) if copy or where is None else self._held
        )
        return held.shared().__dlpack__(max_version=max_version)

    def __repr__(self) -> str:
        return f"<Array of shape {self.shape}, {self.dtype}, on {self.device.id}>"


def from_dlpack(x: Any) -> Array:
    """An Array over the memory of another library's, on the CPU or on a CUDA or HIP device.

    The Array keeps that memory alive. The producer's queued work comes before Weft's.
    """
    where = _dlpack_device(x)
    stream = None if where.backend == "cpu" else where._stream
    try:
        capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # A producer from before version 1 of DLPack.
        capsule = x.__dlpack__(stream=stream)
    return Array(_weft.array(capsule, where, True))


def as_operand(x: Any) -> Array | NDArray[Any]:
    """Something with a dtype and a shape, wherever it is."""
    if isinstance(x, np.ndarray) and not np.ma.isMaskedArray(x):
        return x
    if isinstance(x, Array):
        return x
    if np.ma.is_masked(x):
        raise ValueError("the array has masked elements: give them values with filled()")
    return from_dlpack(x) if _is_on_a_card(x) else np.asarray(x)


def held_as(x: Array | NDArray[Any], dtype: np.dtype[Any], where: _weft.Device) -> _weft.Array:
    """For the time of one call: without a copy where the device and the dtype allow."""
    if isinstance(x, Array):
        if x.dtype == dtype:
            return x._held if x.device == where else x._held.copy(where)
        x = x.numpy()
    if x.dtype != dtype or not (x.flags.forc and x.flags.aligned):
        x = x.astype(dtype, order="F", casting="same_kind")
    return _weft.array(x, where, where.backend == "cpu")


def as_numpy(result: _weft.Array) -> NDArray[Any]:
    """A new result on the host. Nothing else holds it, so on the CPU it needs no copy."""
    return result.shared_numpy() if result.device.backend == "cpu" else result.numpy()


def like(result: _weft.Array, given: Array | NDArray[Any]) -> Any:
    """A new result, as an Array where one was given and otherwise as NumPy's."""
    return Array(result) if isinstance(given, Array) else as_numpy(result)


def to_device(x: Any, device: DeviceLike = None) -> Array:
    """A copy of an array on a device, such as "cuda" or "opencl:1".

    Small integers and bools become int32, and float16 becomes float32.
    """
    given, where = as_operand(x), device_of(device)
    if given.dtype.kind in "biu":
        if (
            given.dtype.itemsize == 8
            and given.dtype.kind == "u"
            and np.any(np.asarray(given) >> 63)
        ):
            raise OverflowError("an element does not fit int64")
        dtype: np.dtype[Any] = np.dtype(
            np.int32 if np.can_cast(given.dtype, np.int32) else np.int64
        )
    else:
        dtype = value_type(given.dtype)
    host = given.device if isinstance(given, Array) else _weft.device("cpu")
    return Array(held_as(given, dtype, host).copy(where))
