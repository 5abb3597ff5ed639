"""Pinned tensors. They are the host's, but kernels and queued copies use them too, so their pages are guarded."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import torch

from gridlens_host import allocations, channel, guard, torch_memory, torch_tensors
from gridlens_host.torch_memory import Memory, View
from gridlens_host.torch_tensors import BACKEND, aten, is_on_device

WAIT_CALL = "torch.cuda.synchronize()"


def is_pinned(tensor: Any, device: Any = None) -> bool:
    """Another library may have pinned its memory, so the device is asked."""
    if not (guard.is_installed() and channel.is_open() and tensor.is_cpu and torch._C._has_storage(tensor)):
        return False
    return bool(channel.ask("pointer", address=tensor.untyped_storage().data_ptr())[0])


def _uninitialized_like(tensor: Any, **options: Any) -> Any:
    like = aten.empty_like.default(tensor, device=torch.device("meta"), **options)
    layout = like.dtype, like.shape, like.stride()
    storage = torch.UntypedStorage()
    if size := torch_memory.bytes_spanned(*layout):
        buffer = allocations.buffer_in_host(size, False, waitCall=WAIT_CALL, **torch_memory.layout_of(size, *layout))
        storage = torch.frombuffer(buffer, dtype=torch.uint8).untyped_storage()
    return torch_memory.over(storage, like.dtype, 0, like.shape, like.stride())


def pinned(tensor: Any, device: Any = None) -> Any:
    if not tensor.is_cpu or tensor.layout != torch.strided:
        raise RuntimeError(f"cannot pin '{tensor.type()}' only dense CPU tensors can be pinned")
    return tensor if is_pinned(tensor) else _uninitialized_like(tensor).copy_(tensor)


def _to_copy(tensor: Any, **options: Any) -> Any:
    """A copy to the host that does not block goes into pinned memory."""
    if options.get("non_blocking") and is_on_device(tensor) and options.get("device") == torch.device("cpu"):
        host = _uninitialized_like(tensor, dtype=options.get("dtype"), memory_format=options.get("memory_format"))
        return host.copy_(tensor, non_blocking=True)
    return torch_tensors.as_on_cpu(aten._to_copy.default, tensor, **options)


def view_of(tensor: Any) -> View:
    storage = tensor.untyped_storage()
    memory = Memory(storage.data_ptr(), storage.nbytes(), tensor.dtype)
    return View(memory, tensor.dtype, tensor.storage_offset(), tensor.shape, tensor.stride())


def note_host_read(tensor: Any) -> None:
    for block in view_of(tensor).blocks() or ():
        channel.ask("touch", address=block["address"], bytes=block["bytes"], write=False)


@contextlib.contextmanager
def unguarded(tensors: Iterable[Any]) -> Iterator[None]:
    """For an operation that plays the device's part. The caller tells the device what it touched."""
    with contextlib.ExitStack() as stack:
        for storage in (tensor.untyped_storage() for tensor in tensors):
            stack.enter_context(guard.lifted(storage.data_ptr(), storage.nbytes()))
        yield


def install() -> None:
    torch.Tensor.pin_memory = pinned
    torch.Tensor.is_pinned = is_pinned
    torch_tensors.library().impl("_to_copy", _to_copy, BACKEND)
