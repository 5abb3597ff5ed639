"""Compiles a Triton launch as the JIT would, specialisations and all, with no GPU."""

import contextlib
import dataclasses
import re
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.runtime.cache import FileCacheManager

from gridlens_host import script
from gridlens_host.ptx import in_ascii, with_true_lines, with_wide_locals

# For 90 Triton uses instructions of that one model. For 70 it does without tensor cores, which gridlens lacks.
TARGET, PLAIN_TARGET = 80, 70


class Driver:
    """Triton keeps its compiled kernels by device, so each target poses as one."""

    target = TARGET

    def get_current_device(self) -> int:
        return self.target

    def get_current_stream(self, device: int) -> int:
        return 0

    def get_current_target(self) -> Any:
        return GPUTarget("cuda", self.target, 32)

    def get_benchmarker(self) -> None:
        """Nothing is timed: see `untuned`."""

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")


@dataclasses.dataclass
class Pointer:
    """What Triton needs to know of a tensor."""

    dtype: str
    address: int

    def data_ptr(self) -> int:
        return self.address


@dataclasses.dataclass
class Compiled:
    ptx: str
    entry: str
    threads: int
    shared_bytes: int
    values: dict[str, Any]  # What the grid's `meta` holds.
    types: dict[str, str]  # Of the parameters that reach the PTX entry, in order: "*fp32", "i32".
    hidden_parameters: int  # Null pointers to scratch memory, after the others.


_driver = Driver()
_run_jit = triton.JITFunction.run
_make_cubin = CUDABackend.make_cubin


def _keep(cache: Any, data: object, filename: str, binary: bool = True) -> str:
    """Triton's own would move the file in from another folder, which the first version of Landlock forbids."""
    path = Path(cache.cache_dir, filename)
    path.write_bytes(data if isinstance(data, bytes) else str(data).encode())
    return str(path)


def _assemble(backend: Any, ptx: str, *rest: Any) -> Any:
    """Its scratch files go in gridlens's folder, which is removed even after a kill."""
    usual, tempfile.tempdir = tempfile.tempdir, str(Path(__file__).parent.parent)
    try:
        return _make_cubin(backend, in_ascii(ptx), *rest)
    finally:
        tempfile.tempdir = usual


CUDABackend.make_cubin = _assemble
FileCacheManager.put = _keep
triton.runtime.driver.set_active(_driver)
warnings.filterwarnings("ignore", message="TRITON_DEFAULT_FP_FUSION is unset")


def untuned(kernel: Any, arguments: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Takes off @triton.autotune, with its first configuration, and @triton.heuristics. The launch's keywords win."""
    while not isinstance(kernel, triton.JITFunction):
        if getattr(kernel, "configs", None):
            keywords = {**kernel.configs[0].all_kwargs(), **keywords}
        heuristics: dict[str, Callable[[dict[str, Any]], Any]] = getattr(kernel, "values", {})
        for name, heuristic in heuristics.items():
            keywords = {name: heuristic({**dict(zip(kernel.arg_names, arguments)), **keywords}), **keywords}
        kernel = kernel.fn
    return kernel, keywords


def _refusal(error: BaseException, user: script.UserFile) -> script.Refusal:
    """Triton counts lines from a function's `def`. The innermost error in the user's file has the best place."""
    line, message = 0, ""
    cause: BaseException | None = error
    while cause:
        source = getattr(cause, "src", None)
        start = user.text.find(source.partition("\n")[0]) if isinstance(source, str) else -1
        if start >= 0:
            line = user.text.count("\n", 0, start) + getattr(getattr(cause, "node", None), "lineno", 1)
        message = getattr(cause, "error_message", str(cause)) or message
        cause = cause.__cause__
    return script.Refusal(script.shortened(message.replace("dynamic_func()", "the launch is")), line)


def _compile_for(target: int, kernel: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
    _driver.target = target
    return _run_jit(kernel, *arguments, grid=None, warmup=True, **keywords)


def compile_launch(user: script.UserFile, kernel: Any, arguments: Any, keywords: dict[str, Any]) -> Compiled:
    try:
        kernel, keywords = untuned(kernel, arguments, keywords)
        compiled = _compile_for(TARGET, kernel, arguments, keywords)
    except Exception as error:
        raise _refusal(error, user) from None
    if re.search(r"\b(ldmatrix|stmatrix|mma)\.", compiled.asm["ptx"]):
        with contextlib.suppress(Exception):  # Then the executor names the instruction.
            compiled = _compile_for(PLAIN_TARGET, kernel, arguments, keywords)

    bound = kernel.signature.bind(*arguments, **{name: keywords[name] for name in kernel.arg_names if name in keywords})
    bound.apply_defaults()
    types = {name: kind for name, kind in compiled.src.signature.items() if kind != "constexpr"}
    for name, kind in types.items():
        if not isinstance(kind, str) or not re.fullmatch(r"\*\w+|[iu]\d+|fp(32|64)", kind):
            raise script.Refusal(f"gridlens cannot pass the parameter '{name}', whose type is {kind}")
    ptx, metadata = with_true_lines(with_wide_locals(in_ascii(compiled.asm["ptx"]))), compiled.metadata
    if getattr(metadata, "global_scratch_size", 0):
        raise script.Refusal("gridlens cannot run a kernel that needs global scratch memory, as tensor descriptors do")
    header = ptx[ptx.index(f".entry {metadata.name}(") :].partition(")")[0]
    return Compiled(
        ptx=ptx,
        entry=metadata.name,
        threads=32 * metadata.num_warps,
        shared_bytes=metadata.shared,
        values={**keywords, **bound.arguments},
        types=types,
        hidden_parameters=header.count(".param") - len(types),
    )
