"""Numba's counts of the arrays that kernels allocate (CUDA_NRT_STATS), which it keeps with small kernels of its own."""

import ctypes
import sys
from pathlib import Path
from typing import Any

from numba import cuda

from gridlens_host import channel, kernels, numba_linking

RUNTIME = "numba.cuda.memory_management.nrt"


def _allocate(system: Any, stream: Any = None) -> None:
    source = Path(sys.modules[RUNTIME].__file__ or "").with_name("memsys.cu")
    system._memsys_module = module = kernels.load_library(numba_linking.ptx_of(source))
    size = ctypes.c_uint64()
    address, _ = channel.ask("symbol", module=module, name="memsys_size")
    channel.copy(ctypes.addressof(size), address, ctypes.sizeof(size), channel.TO_HOST)
    system._memsys = cuda.to_device(bytearray(size.value))
    system.set_memsys_to_module(module, stream=stream)


def _launch(_system: Any, module: int, _stream: Any, name: str, params: Any = ()) -> None:
    channel.ask("symbol", module=module, name="TheMSys")  # A variable lasts once the host has asked for it.
    pointers = [{"pointer": getattr(pointer, "value", pointer)} for pointer in params]
    channel.launch(module=module, entry=name, grid=[1, 1, 1], block=[1, 1, 1], arguments=pointers)


def connect(module: int, ptx: str) -> None:
    """Has a kernel's allocations counted, if Numba is set to."""
    runtime = sys.modules.get(RUNTIME)
    if runtime and runtime.config.CUDA_NRT_STATS and "NRT_MemSys_set" in ptx:
        runtime.rtsys.ensure_initialized()
        runtime.rtsys.set_memsys_to_module(module)


def install() -> None:
    if RUNTIME in sys.modules:
        kind = type(sys.modules[RUNTIME].rtsys)
        kind.allocate, kind._single_thread_launch = _allocate, _launch
