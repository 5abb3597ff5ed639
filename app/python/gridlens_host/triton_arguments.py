"""Turns the arguments of a Triton launch into the parameters of its PTX entry."""

import ctypes
import dataclasses
import struct
from collections.abc import Iterator, Sequence
from typing import Any

from gridlens_host import channel, script

ALIGNMENT = 256
PACKING = {"i8": "b", "i16": "h", "i32": "i", "i64": "q", "fp16": "e", "fp64": "d"}
PACKING |= {"i1": "?", "u1": "?", "u8": "B", "u16": "H", "u32": "I", "u64": "Q"}

takes_host_tensors = False  # As Triton's interpreter does.


@dataclasses.dataclass
class Array:
    """An array of NumPy, CuPy or Numba, with what Triton expects of a tensor."""

    array: Any

    def data_ptr(self) -> int:
        """For a NumPy array, only its alignment is that of its copy on the device."""
        if self.is_in_host:
            return ALIGNMENT + int(self.array.ctypes.data - self.whole.ctypes.data)
        return int(self.array.__cuda_array_interface__["data"][0] or 0)

    @property
    def is_in_host(self) -> bool:
        return hasattr(self.array, "ctypes")

    @property
    def whole(self) -> Any:
        """The NumPy array that it is a view of."""
        whole = self.array.base if hasattr(self.array.base, "ctypes") else self.array
        if not whole.flags.forc:
            raise script.Refusal("gridlens cannot pass a NumPy array whose memory is not one block")
        return whole

    @property
    def dtype(self) -> str:
        return str(self.array.dtype)

    def zero_(self) -> None:
        self.copy_(0)

    def clone(self) -> Any:
        return self.array.copy() if hasattr(self.array, "copy") else self.array.copy_to_host()

    def copy_(self, values: Any) -> None:
        self.array[:] = values

    def __getattr__(self, name: str) -> Any:
        return getattr(self.array, name)

    def __getitem__(self, key: Any) -> Any:
        return self.array[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.array[key] = value

    def __len__(self) -> int:
        return len(self.array)


def as_tensor(value: Any) -> Any:
    if isinstance(value, tuple):
        members = [as_tensor(member) for member in value]
        return type(value)(*members) if hasattr(value, "_fields") else tuple(members)
    if hasattr(value, "data_ptr"):
        return value
    is_array = (hasattr(value, "ctypes") and value.ndim) or hasattr(value, "__cuda_array_interface__")
    return Array(value) if is_array else value


def _parts_of_descriptor(name: str, descriptor: Any) -> Iterator[tuple[str, str, Any]]:
    """Without the hardware for them, Triton makes a descriptor a pointer and its sizes."""

    def axes(part: str, kind: str) -> list[tuple[str, str, Any]]:
        return [(f"{name}.{part}[{axis}]", kind, size) for axis, size in enumerate(getattr(descriptor, part))]

    yield from [(name, "*", descriptor.base), *axes("shape", "i64"), *axes("strides", "i64")]
    if hasattr(descriptor, "padding"):
        yield f"{name}.padding", "i1", descriptor.padding == "nan"
    if hasattr(descriptor, "round_f32_to_tf32"):
        yield f"{name}.round_f32_to_tf32", "i1", descriptor.round_f32_to_tf32
    yield from [*axes("shape", "i32"), *axes("strides", "i64")]


def flattened(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    if isinstance(kind, tuple):
        for at, member in enumerate(zip(kind, value, strict=True)):
            yield from flattened(f"{name}[{at}]", *member)
    elif kind.startswith("tensordesc"):
        yield from _parts_of_descriptor(name, value)
    elif kind != "constexpr":
        yield name, kind, value


def _packed(name: str, kind: str, value: Any) -> bytes:
    if kind in ("fp32", "bf16"):  # ctypes rounds a number that is too large to infinity, as C does.
        return bytes(ctypes.c_float(value))[2 if kind == "bf16" else 0 :]
    if kind not in PACKING:
        raise script.Refusal(f"gridlens cannot pass the parameter '{name}', whose type is {kind}")
    return struct.pack(PACKING[kind], value)


class Staging:
    """Gives one launch device copies of the NumPy arrays among its arguments, and brings the results back."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[int, int]] = {}

    def argument(self, name: str, kind: str, value: Any) -> dict[str, Any]:
        if not kind.startswith("*"):
            return {"name": name, "bytes": _packed(name, kind, value).hex()}
        tensor = as_tensor(value)
        if not hasattr(tensor, "data_ptr"):
            return {"name": name, "pointer": int(value or 0)}
        size = tensor.array.dtype.itemsize if isinstance(tensor, Array) else tensor.element_size()
        element = channel.element_type(str(tensor.dtype).removeprefix("torch."), size)
        if isinstance(tensor, Array) and tensor.is_in_host:
            return {"name": name, "type": element, "pointer": self._copy_of(tensor, element)}
        address = tensor.data_ptr()
        if takes_host_tensors and getattr(tensor, "is_cpu", False) and address:
            storage = tensor.untyped_storage()
            start, whole = storage.data_ptr(), storage.nbytes()
            shape = tensor.shape if tensor.is_contiguous() and tensor.nbytes == whole else [whole // size]
            address += self._copy(start, whole, element, shape) - start
        if address and not channel.ask("pointer", address=address)[0]:
            raise ValueError(
                f"Pointer argument '{name}' cannot be accessed from Triton (cpu tensor?). "
                'Make it with device="cuda", or move it with .to("cuda").'
            )
        return {"name": name, "type": element, "pointer": address}

    def _copy_of(self, view: Array, element: Any) -> int:
        host, size = view.whole.ctypes.data, view.whole.nbytes
        is_whole = view.flags.c_contiguous and view.nbytes == size
        shape = view.shape if is_whole else [size // view.itemsize]
        return self._copy(host, size, element, shape) + view.data_ptr() - ALIGNMENT

    def _copy(self, host: int, size: int, element: Any, shape: Sequence[int]) -> int:
        if host not in self._copies:
            device, _ = channel.ask("allocate", bytes=size, type=element, shape=list(shape))
            channel.copy(device, host, size, channel.TO_DEVICE)
            self._copies[host] = device, size
        return self._copies[host][0]

    def bring_back(self, stream: int) -> None:
        if self._copies:
            channel.ask("wait", stream=stream)
        for host, (device, size) in self._copies.items():
            channel.copy(host, device, size, channel.TO_HOST)
            channel.ask("free", address=device)
