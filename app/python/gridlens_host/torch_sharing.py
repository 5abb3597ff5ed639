"""Device memory that PyTorch shares with other libraries, through the CUDA Array Interface and DLPack."""

import ctypes
from typing import Any

import torch
import torch.utils.dlpack

from gridlens_host import capsules, channel, torch_memory, torch_streams, torch_tensors
from gridlens_host.torch_memory import Memory, View
from gridlens_host.torch_tensors import is_on_device

DL_CPU, DL_CUDA, DL_MANAGED = 1, 2, 13
DL_NO_WAIT, DL_DEFAULT_STREAM = -1, 1
# Where each kind of capsule has its tensor's device type.
DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}

_export, _import = torch.Tensor.__dlpack__, torch.utils.dlpack.from_dlpack


def _lent(lender: Any, address: int, dtype: Any, shape: Any, strides: Any) -> Any:
    if any(stride < 0 for stride in strides):
        raise ValueError("PyTorch's tensors cannot have negative strides; copy the array first")
    size = torch_memory.bytes_spanned(dtype, shape, strides)
    if size and not channel.ask("pointer", address=address)[0]:
        raise RuntimeError("the array says that it is on the device, but its address is not")
    return torch_tensors.tensor_of(View(Memory(address, size, dtype, lender), dtype, 0, shape, strides))


def borrowed(array: Any) -> Any:
    """A tensor over the memory of another library's device array, or None if it is no such thing."""
    if isinstance(array, torch.Tensor) or not hasattr(array, "__cuda_array_interface__"):
        return None
    import numpy as np  # The array's library needs it too.

    interface = array.__cuda_array_interface__
    dtype = torch.from_numpy(np.empty(0, interface["typestr"])).dtype
    shape, steps = interface["shape"], interface.get("strides")
    if steps and any(step % dtype.itemsize for step in steps):
        raise ValueError("the array's strides are not multiples of the size of its elements")
    strides = [step // dtype.itemsize for step in steps] if steps else torch.empty(shape, device="meta").stride()
    return _lent(array, interface["data"][0] or 0, dtype, shape, strides)


def _device_type_in(capsule: Any) -> ctypes.c_int32:
    name = capsules.name_of(capsule)
    if name not in DEVICE_OFFSETS:
        raise RuntimeError("from_dlpack received an invalid capsule. A DLPack capsule can be used only once.")
    return ctypes.c_int32.from_address(capsules.pointer_of(capsule, name) + DEVICE_OFFSETS[name])


# Both ways, PyTorch does the packing for a host tensor that has the device's address, and whose elements nobody reads.
def _to_capsule(tensor: Any, **options: Any) -> Any:
    if not is_on_device(tensor):
        return _export(tensor, **options)
    if tensor.requires_grad:
        raise BufferError("Can't export tensors that require gradient, use tensor.detach()")
    consumer = options.pop("stream", None)
    if (options.pop("dl_device", None) or [DL_CUDA])[0] == DL_CPU:
        return _export(tensor.cpu(), **options)
    view = torch_tensors.view_of(tensor.clone() if options.pop("copy", None) else tensor.resolve_conj())
    if consumer not in (None, DL_NO_WAIT):
        stream = torch_streams.ExternalStream(0 if consumer == DL_DEFAULT_STREAM else consumer)
        stream.wait_stream(torch_streams.current_stream())
    storage = torch_tensors.storage_of(view.memory, torch.device("cpu"))
    capsule = _export(torch_memory.over(storage, view.dtype, view.offset, view.shape, view.strides), **options)
    _device_type_in(capsule).value = DL_CUDA
    return capsule


def _from_dlpack(source: Any, *, device: Any = None, copy: bool | None = None) -> Any:
    is_capsule = not hasattr(source, "__dlpack__")
    kind = _device_type_in(source).value if is_capsule else source.__dlpack_device__()[0]
    if kind in (DL_CUDA, DL_MANAGED):
        capsule = source if is_capsule else source.__dlpack__()
        if not is_capsule:  # It has had the default stream wait for its own.
            torch_streams.current_stream().wait_stream(torch_streams.default_stream())
        _device_type_in(capsule).value = DL_CPU
        host = _import(capsule)
        tensor = _lent(host, host.data_ptr(), host.dtype, host.shape, host.stride())
    else:
        tensor = _import(source)
    placed = tensor.to(device=device, copy=bool(copy))
    if copy is False and placed is not tensor:
        raise ValueError(f"the array cannot move to {device} without a copy")
    return placed


def install() -> None:
    torch.Tensor.__dlpack__ = _to_capsule
    torch.from_dlpack = torch.utils.dlpack.from_dlpack = _from_dlpack
    torch.to_dlpack = torch.utils.dlpack.to_dlpack = lambda tensor: _to_capsule(tensor.detach())
