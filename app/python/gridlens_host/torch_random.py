"""The device's random numbers. They come from the CPU's generator, with a state of their own."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

import torch

from gridlens_host.torch_tensors import CUDA

HostGenerator = torch.Generator
# With one seed, the host and a GPU draw different numbers. A test may depend on its two inputs being different.
SEED_MASK = 0x5DEECE66D

# By address, since an operation may be given another object for the same generator.
_on_device: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


class DeviceGenerator(HostGenerator):  # type: ignore[misc,valid-type]
    device = CUDA

    def __init__(self) -> None:
        _on_device[self._cdata] = self

    def manual_seed(self, seed: int) -> Any:
        return super().manual_seed(seed ^ SEED_MASK)

    def initial_seed(self) -> int:
        return int(super().initial_seed() ^ SEED_MASK)


class _AnyGenerator(type):
    def __call__(cls, device: Any = "cpu") -> Any:
        return DeviceGenerator() if torch.device(device).type == "cuda" else HostGenerator(device)

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, HostGenerator)


default = DeviceGenerator()


@contextlib.contextmanager
def drawing_on_device(is_random: bool, generator: Any) -> Iterator[None]:
    """Many operations take no generator, so the host's default one is lent the device's state."""
    if generator is not None and generator._cdata not in _on_device:
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
    if not is_random or generator is not None:
        yield
        return
    host = torch.default_generator
    state = host.get_state()
    host.set_state(default.get_state())
    try:
        yield
    finally:
        default.set_state(host.get_state())
        host.set_state(state)


def install() -> None:
    default.manual_seed(torch.initial_seed())
    torch.Generator = _AnyGenerator("Generator", (), {"__module__": "torch", "__doc__": HostGenerator.__doc__})
    torch.cuda.default_generators = (default,)
