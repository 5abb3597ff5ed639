"""torch.cuda and torch.accelerator, answered from the profile of the device that gridlens plays."""

import contextlib
import dataclasses
import enum
import functools
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import torch

from gridlens_host import (
    allocations,
    channel,
    device_profile,
    script,
    torch_memory,
    torch_pinned,
    torch_random,
    torch_streams,
)
from gridlens_host.torch_tensors import CUDA, check_device

STREAMS = [
    "Stream",
    "ExternalStream",
    "Event",
    "current_stream",
    "default_stream",
    "set_stream",
    "stream",
    "StreamContext",
    "get_stream_from_external",
    "synchronize",
]
# These only tune or watch a real card.
WITHOUT_EFFECT = [
    "init",
    "_lazy_init",
    "_sleep",
    "ipc_collect",
    "set_sync_debug_mode",
    "reset_accumulated_memory_stats",
]
WITHOUT_EFFECT += ["set_per_process_memory_fraction"]
REFUSED = {"CUDAGraph": "CUDA graphs", "graph": "CUDA graphs", "make_graphed_callables": "CUDA graphs"}
REFUSED |= {"_compile_kernel": "torch.cuda._compile_kernel", "MemPool": "pools of device memory"}
REFUSED |= {"caching_allocator_alloc": "torch.cuda.caching_allocator_alloc"}


@dataclasses.dataclass(frozen=True)
class Properties:
    name: str
    major: int
    minor: int
    total_memory: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    max_threads_per_block: int
    shared_memory_per_block: int
    shared_memory_per_block_optin: int
    shared_memory_per_multiprocessor: int
    regs_per_multiprocessor: int
    warp_size: int = 32
    is_integrated: int = 0
    is_multi_gpu_board: int = 0


@functools.cache
def _profile() -> Properties:
    name, memory, limits = device_profile.current()
    return Properties(
        name=name,
        major=limits.major,
        minor=limits.minor,
        total_memory=memory,
        multi_processor_count=limits.multiprocessors,
        max_threads_per_multi_processor=limits.threads_per_multiprocessor,
        max_threads_per_block=limits.threads_per_block,
        shared_memory_per_block=limits.shared_per_block,
        shared_memory_per_block_optin=limits.shared_by_opt_in,
        shared_memory_per_multiprocessor=limits.shared_per_multiprocessor,
        regs_per_multiprocessor=limits.registers_per_multiprocessor,
    )


def _properties(device: Any = None) -> Properties:
    check_device(device)
    return _profile()


class Scope(contextlib.nullcontext[None]):
    """torch.cuda.device, with only one device to choose."""

    idx = 0

    def __init__(self, device: Any) -> None:
        super().__init__()
        check_device(device)


def _memory_info(device: Any = None) -> tuple[int, int]:
    torch_memory.free_unused()
    return device_profile.free_and_total_memory()


def _memory_statistics(device: Any = None) -> dict[str, int]:
    """Nothing is cached, so what is reserved is what is allocated."""
    torch_memory.free_unused()
    figures = dataclasses.asdict(torch_memory.usage)
    kinds = ("allocated", "reserved", "active")
    return {f"{kind}_bytes.all.{name}": value for kind in kinds for name, value in figures.items()}


def _empty_cache() -> None:
    torch_memory.free_unused()
    channel.ask("emptyPools")


def _reset_peak(device: Any = None) -> None:
    torch_memory.free_unused()
    torch_memory.usage.peak = torch_memory.usage.current


def _memory_summary(*_: Any, **_options: Any) -> str:
    torch_memory.free_unused()
    return f"Allocated memory: {torch_memory.usage.current} B now, {torch_memory.usage.peak} B at the peak\n"


def _nothing(*_: Any, **_options: Any) -> None:
    return None


def _refuse(what: str, *_: Any, **_options: Any) -> NoReturn:
    raise script.Refusal(f"gridlens does not support {what}")


class _Runtime:
    """torch.cuda.cudart(). Its calls give an error's code."""

    cudaError = enum.IntEnum("cudaError", {"success": 0})

    def _status_of(self, call: Callable[..., object], *args: Any, **fields: Any) -> int:
        try:
            call(*args, **fields)
        except channel.DeviceError as error:
            return error.code
        return self.cudaError.success

    def cudaHostRegister(self, address: int, size: int, flags: int) -> int:
        return self._status_of(allocations.share, address, size, waitCall=torch_pinned.WAIT_CALL)

    def cudaHostUnregister(self, address: int) -> int:
        return self._status_of(channel.ask, "free", address=address, pinned=True)

    def cudaProfilerStart(self) -> int:
        return self.cudaError.success

    cudaProfilerStop = cudaProfilerStart

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse(f"torch.cuda.cudart().{name}")


def _scatter(tensor: Any, devices: list[int], sizes: Any, dim: int, streams: Any) -> list[Any]:
    """For nn.DataParallel, which moves a batch in this way even to a single device."""
    for device in devices:
        check_device(device)
    chunks = tensor.split(list(sizes), dim) if sizes else tensor.chunk(len(devices), dim)
    placed = []
    for chunk, stream in zip(chunks, streams or [None] * len(chunks)):
        with torch_streams.stream(stream):
            placed.append(chunk.cuda(non_blocking=True))
    return placed


def _gather(tensors: list[Any], dim: int, device: int) -> Any:
    return torch.cat(tensors, dim).to("cpu" if device == -1 else CUDA)


def _check_error(code: int) -> None:
    if code:
        raise RuntimeError(f"CUDA error {code}")


def _replace(package: Any, answers: dict[str, Any]) -> None:
    """Also in the package's own modules, which call each other's functions directly."""
    modules = [module for name, module in sys.modules.items() if name.startswith(package.__name__ + ".")]
    for name, answer in answers.items():
        original = getattr(package, name, answer)
        for module in [package, *(module for module in modules if vars(module).get(name) is original)]:
            setattr(module, name, answer)


def _for_any_device(general: Any, ours: Any) -> Any:
    """torch.Stream or torch.Event, which are the accelerator's unless they are told otherwise."""

    def make(cls: Any, *args: Any, **options: Any) -> Any:
        device = options.get("device", args[0] if args else None)
        if cls is kind and (device is None or isinstance(device, int) or torch.device(device).type == "cuda"):
            return ours(**{name: value for name, value in options.items() if name != "device"})
        return general.__new__(cls, *args, **options)

    kind = type(general.__name__, (general,), {"__new__": make, "__module__": "torch"})
    return kind


def _profile_only_the_host() -> None:
    start = torch.autograd.profiler.profile.__init__

    @functools.wraps(start)
    def without_device(profiler: Any, *args: Any, **options: Any) -> None:
        own = {name: value for name, value in options.items() if name not in ("use_cuda", "use_device", "use_cpu")}
        start(profiler, *args, **own)

    torch.autograd.profiler.profile.__init__ = without_device


def install() -> None:
    generator = torch_random.default
    common = {name: getattr(torch_streams, name) for name in ("current_stream", "set_stream", "synchronize")} | {
        "is_available": lambda: True,
        "device_count": lambda: 1,
        "empty_cache": _empty_cache,
        "memory_stats": _memory_statistics,
        "reset_peak_memory_stats": _reset_peak,
    }
    _replace(torch.cuda, common | {name: getattr(torch_streams, name) for name in STREAMS})
    _replace(torch.cuda, dict.fromkeys(WITHOUT_EFFECT, _nothing))
    _replace(torch.cuda, {name: functools.partial(_refuse, what) for name, what in REFUSED.items() if name.islower()})
    for name in ("CUDAGraph", "MemPool"):  # They stay classes, for annotations.
        _replace(torch.cuda, {name: type(name, (), {"__new__": functools.partial(_refuse, REFUSED[name])})})
    _replace(
        torch.cuda,
        {
            "is_initialized": lambda: True,
            "cudart": _Runtime,
            "check_error": _check_error,
            "current_device": lambda: 0,
            "set_device": check_device,
            "device": Scope,
            "device_of": lambda tensor: Scope(0),
            "get_device_properties": _properties,
            "get_arch_list": lambda: [f"sm_{_profile().major}{_profile().minor}"],
            "is_bf16_supported": lambda including_emulation=True: including_emulation or _profile().major >= 8,
            "is_current_stream_capturing": lambda: False,
            "mem_get_info": _memory_info,
            "memory_summary": _memory_summary,
            "reset_max_memory_allocated": _reset_peak,
            "get_rng_state": lambda device="cuda": generator.get_state(),
            "set_rng_state": lambda new_state, device="cuda": generator.set_state(new_state),
        },
    )
    torch.Stream = _for_any_device(torch.Stream, torch_streams.Stream)
    torch.Event = _for_any_device(torch.Event, torch_streams.Event)
    torch._C._cuda_getCurrentRawStream = lambda device: torch_streams.current_stream().cuda_stream
    torch._C._scatter, torch._C._gather = _scatter, _gather
    torch.cuda.jiterator._JittedFunction.__call__ = functools.partial(_refuse, "torch.cuda.jiterator")
    torch.UntypedStorage._share_cuda_ = functools.partial(_refuse, "device memory that processes share")
    _profile_only_the_host()
    for name in ("range_push", "range_pop", "range_start", "range_end", "mark"):
        setattr(torch.cuda.nvtx, name, _nothing)
    torch.cuda.profiler.start = torch.cuda.profiler.stop = _nothing
    torch.backends.cudnn.version = _nothing  # It would ask the driver which cards there are.
    torch.backends.cudnn.is_acceptable = lambda tensor: False
    if accelerator := getattr(torch, "accelerator", None):  # From PyTorch 2.6.
        own: dict[str, Any] = {
            "current_accelerator": lambda check_available=False: torch.device(CUDA.type),
            "device_index": Scope,
        }
        own |= {"current_device_index": lambda: 0, "set_device_index": check_device, "get_memory_info": _memory_info}
        _replace(accelerator, common | own)
