"""torch.cuda's streams and events. PyTorch's own operations take effect at once, but count as queued in them."""

import functools
import itertools
import threading
import time
from collections.abc import Callable
from typing import Any

import torch

from gridlens_host import channel, torch_memory
from gridlens_host.torch_memory import View
from gridlens_host.torch_tensors import CUDA, check_device, is_on_device

CUDA_DEVICE_TYPE = 1  # As c10 numbers it.
WAIT_HINT = "Put both in one stream. Or, before the second, call second_stream.wait_stream(first_stream)."

_handles = itertools.count(1 << 40)  # Apart from those of other libraries.
_thread = threading.local()
_gradient_streams: set[int] = set()  # Those that have worked on a tensor that needs a gradient.


class Stream:
    device, device_index, device_type = CUDA, 0, CUDA_DEVICE_TYPE

    def __init__(self, device: Any = None, priority: int = 0) -> None:
        check_device(device)
        self.priority, self.cuda_stream = priority, next(_handles)
        channel.non_blocking_streams.add(self.cuda_stream)

    @staticmethod
    def priority_range() -> tuple[int, int]:
        return 0, -3

    @property
    def stream_id(self) -> int:
        return self.cuda_stream

    def synchronize(self) -> None:
        channel.ask("wait", stream=self.cuda_stream)

    def query(self) -> bool:
        channel.ask("wait", stream=self.cuda_stream, query=True)
        return True

    def is_capturing(self) -> bool:
        return False

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.cuda_stream

    def __enter__(self) -> "Stream":
        _enter(self)
        return self

    def __exit__(self, *_: object) -> None:
        _leave()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and other.cuda_stream == self.cuda_stream

    def __hash__(self) -> int:
        return self.cuda_stream

    def __repr__(self) -> str:
        return f"<torch.cuda.Stream device=cuda:0 cuda_stream={self.cuda_stream:#x}>"


class ExternalStream(Stream):
    def __init__(self, stream_ptr: int, device: Any = None) -> None:
        self.priority, self.cuda_stream = 0, stream_ptr


class Event:
    device = CUDA

    def __init__(self, enable_timing: bool = False, *_: bool, **_options: bool) -> None:
        self.cuda_event, self._is_timed = next(_handles), enable_timing
        self._recorded: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        channel.ask("record", event=self.cuda_event, stream=(stream or current_stream()).cuda_stream)
        self._recorded = time.perf_counter()

    def wait(self, stream: Stream | None = None) -> None:
        channel.ask("follow", event=self.cuda_event, stream=(stream or current_stream()).cuda_stream)

    def synchronize(self) -> None:
        channel.ask("wait", event=self.cuda_event)

    def query(self) -> bool:
        channel.ask("wait", event=self.cuda_event, query=True)
        return True

    def elapsed_time(self, end_event: "Event") -> float:
        if not (self._is_timed and end_event._is_timed):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        if self._recorded is None or end_event._recorded is None:
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        channel.ask("elapsed", event=end_event.cuda_event)
        return (end_event._recorded - self._recorded) * 1000


def default_stream(device: Any = None) -> Stream:
    return ExternalStream(0)


def current_stream(device: Any = None) -> Stream:
    return getattr(_thread, "stream", None) or default_stream()


def set_stream(stream: Stream | None) -> None:
    _thread.stream = stream or current_stream()


def _enter(stream: Stream | None) -> None:
    vars(_thread).setdefault("outer", []).append(current_stream())
    set_stream(stream)


def _leave() -> None:
    set_stream(_thread.outer.pop())


class StreamContext:
    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream

    def __enter__(self) -> None:
        _enter(self.stream)

    def __exit__(self, *_: object) -> None:
        _leave()


stream = StreamContext
get_stream_from_external = ExternalStream


def synchronize(device: Any = None) -> None:
    channel.ask("wait")


def _record_stream(tensor: Any, stream: Stream) -> None:
    if not is_on_device(tensor):
        raise NotImplementedError("Could not run 'aten::record_stream' with arguments from the 'CPU' backend.")
    channel.ask("recordStream", address=tensor.untyped_storage().data_ptr(), stream=stream.cuda_stream)


def note_operation(name: str, uses: list[tuple[View, bool]], has_gradient: bool) -> None:
    """Tells the device what it reads and writes, so that a missing wait is found."""
    blocks = [(view.blocks(), is_write) for view, is_write in uses]
    if channel.non_blocking_streams and any(listed is None for listed, _ in blocks):
        channel.ask("unchecked", clause="waits around PyTorch's operations on views with very many gaps")
    parts = [block | {"write": is_write} for listed, is_write in blocks for block in listed or ()]
    handle = current_stream().cuda_stream
    channel.ask("work", name=f"PyTorch's {name}", uses=parts, stream=handle, waitHint=WAIT_HINT)
    if has_gradient:
        _gradient_streams.add(handle)


def _between_waits(backward: Callable[..., Any]) -> Callable[..., Any]:
    """On a GPU, autograd runs each step in the stream of its forward step, and adds the waits itself.

    Here all steps run in the caller's stream, so it is joined with those streams on both sides.
    """

    @functools.wraps(backward)
    def run(*args: Any, **kwargs: Any) -> Any:
        own = current_stream()
        others = [ExternalStream(handle) for handle in _gradient_streams - {own.cuda_stream}]
        if others:
            channel.ask("unchecked", clause="waits around a backward pass, where gradients involve several streams")
        for other in others:
            own.wait_stream(other)
        try:
            return backward(*args, **kwargs)
        finally:
            for other in others:
                other.wait_stream(own)

    return run


def install() -> None:
    torch_memory.current_pool = lambda: current_stream().cuda_stream
    torch.Tensor.record_stream = _record_stream
    torch.autograd._engine_run_backward = _between_waits(torch.autograd._engine_run_backward)
