"""Stands in for the CUDA Runtime and the driver under CuPy, so that its code runs with gridlens as the device."""

import functools
import os
import sys
from typing import Any

from gridlens_host import libraries, script

OLDEST_VERSION = 13
TIMER = "cupyx.profiler._time"


def _benchmark_once(function: Any, args: Any, kwargs: Any, _repeats: int, name: str, *rest: Any) -> Any:
    """One checked call. Its time would say nothing about a GPU."""
    import numpy as np

    function(*args, **kwargs)
    print("gridlens calls a benchmark's function once, and gives NaN for its time: there is no GPU.", file=sys.stderr)
    return sys.modules[TIMER]._PerfCaseResult(name, np.full((2, 1), np.nan), devices=rest[-1])


def _then_raise_deferred(method: Any) -> Any:
    from gridlens_host import cupy_exports

    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        result = method(*arguments, **keywords)
        cupy_exports.raise_deferred()
        return result

    return call


def install() -> None:
    import cupy

    if int(cupy.__version__.partition(".")[0]) < OLDEST_VERSION:
        raise script.Refusal(f"gridlens needs CuPy {OLDEST_VERSION} or later, and this is {cupy.__version__}")
    if cupy.cuda.compiler._empty_file_preprocess_cache:
        raise script.Refusal("CuPy has used a GPU already; restart Python, and load gridlens before using CuPy")

    from cupy_backends.cuda.api import driver, runtime

    from gridlens_host import cupy_compiler, cupy_exports, cupy_kernels, cupy_libraries, cupy_memory, cupy_runtime

    calls = {runtime: cupy_runtime.FUNCTIONS | cupy_memory.FUNCTIONS, driver: cupy_kernels.FUNCTIONS}
    # Without pinned memory to stage a copy in, CuPy makes it directly, and waits for no event of its own.
    staging = {"alloc_pinned_memory": cupy_runtime.nothing, "_add_to_watch_list": cupy_runtime.nothing}
    cupy_exports.redirect({**calls, cupy.cuda.pinned_memory: staging})
    for modules in ((runtime, cupy.cuda.runtime), (driver, cupy.cuda.driver)):
        for module in modules:
            vars(module).update(calls[modules[0]])
    for kind in (cupy.cuda.stream._BaseStream, cupy.cuda.Event):
        kind.synchronize = _then_raise_deferred(kind.synchronize)
    cupy.cuda.get_elapsed_time = _then_raise_deferred(cupy.cuda.get_elapsed_time)
    cupy.cuda.stream._BaseStream.begin_capture = functools.partial(cupy_libraries.refuse, "CUDA graphs")
    for name in ("CUDAarray", "TextureObject", "SurfaceObject"):
        setattr(cupy.cuda.texture, name, functools.partial(cupy_libraries.refuse, f"textures, such as this {name}"))
    libraries.after_import(TIMER, lambda: setattr(sys.modules[TIMER], "_repeat", _benchmark_once))
    if seed := os.environ.get("GRIDLENS_SEED"):
        os.environ["CUPY_SEED"] = seed
    cupy_memory.install()
    cupy_compiler.install(cupy_kernels.Module)
    cupy_libraries.install()
