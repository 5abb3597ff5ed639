"""`gridlens.run`."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridlens import arguments, server
from gridlens.arguments import Buffer, Shape
from gridlens.findings import finding_of, launch_of
from gridlens.result import Result
from gridlens.server import CannotRun, Json, Server

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child leaves it to its parent.
        shutil.rmtree(folder, ignore_errors=True)


class _Run:
    """Its input files stay for as long as its picture may replay it."""

    def __init__(self, request: Json) -> None:
        self.server: Server = server.current()
        self.request = request
        self.opened: Json = {}
        self.buffers: list[Buffer | None] = []  # For each of `args`.
        self.folder = Path(tempfile.mkdtemp(prefix="gridlens-"))
        weakref.finalize(self, _remove, self.folder, os.getpid())

    def fill(self, arrays: Mapping[str, ArrayLike]) -> None:
        import numpy as np

        files: dict[str, str] = {}
        for name, given in arrays.items():
            array = np.asarray(given)
            if array.dtype.kind not in "biuf":
                raise TypeError(f"{name} holds {array.dtype}; a directive's buffer takes real numbers")
            files[name] = str(self.folder / f"{len(files)}.npy")
            np.save(files[name], array.astype("f4") if array.dtype == "f2" else array)
        self.request |= self.server.ask("fill", **self.request, files=files)

    def add_launch(self, kernel: str | None, tuples: str, args: Sequence[Any]) -> None:
        found = self.server.ask("kernels", **self.request)
        if found["hasDirectives"]:
            raise TypeError("this source has directives, so give arrays, constants or launch, and no grid or block")
        kernel, names = self._kernel_among(found["kernels"], kernel, len(args))
        lines, texts, self.buffers = arguments.directives_for(names, args, self.folder)
        lines.append(f"{kernel}<<<{tuples}>>>({', '.join(texts)})")
        # They go last, so that the kernel keeps its line numbers.
        self.request["text"] = found["text"].rstrip() + "\n\n" + "".join(f"//@ {line}\n" for line in lines)

    def _kernel_among(self, kernels: list[Json], wanted: str | None, count: int) -> tuple[str, list[str]]:
        known = list(dict.fromkeys(each["name"] for each in kernels))
        if not known:
            # If that is for a mistake in the source, the compiler's words say more.
            self.server.ask("open", **self.request | {"launches": [f"{wanted or 'kernel'}<<<1, 1>>>()"]})
            raise CannotRun("the source has no __global__ function")
        if not wanted and len(known) > 1:
            raise TypeError(f"say which kernel to launch: kernel={' or '.join(map(repr, known))}")
        wanted = wanted or known[0]
        plain = wanted.partition("<")[0].strip()
        named = [each["parameters"] for each in kernels if f"::{each['name']}".endswith(f"::{plain}")]
        if not named:
            raise CannotRun(f"there is no kernel {plain}; the kernels are {', '.join(known)}")
        fitting = [names for names in named if len(names) == count]
        if not fitting:
            raise TypeError(f"{plain}({', '.join(named[0])}) takes {len(named[0])} arguments, but args has {count}")
        return wanted, [name or f"argument{index}" for index, name in enumerate(fitting[0])]

    def final_arrays(self) -> dict[str, NDArray[Any]]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            dumped = self.server.ask("arrays", view=self.opened["view"], folder=folder)
            arrays = {each["name"]: _array_of(each) for each in dumped["arrays"]}
        for buffer, parameter in zip(self.buffers, dumped["parameters"]):
            if buffer:
                arguments.require_type(buffer, parameter)
                array = arrays[buffer.name].reshape(-1).view(buffer.dtype).reshape(buffer.shape)
                arrays[buffer.name] = arrays[parameter["name"] or buffer.name] = array
        return arrays

    def show(self) -> None:
        from gridlens import display

        display.show_run(self.opened, self.ask_viewer)

    def ask_viewer(self, request: Json) -> Json:
        return self.server.answer(request)


def _array_of(dumped: Json) -> NDArray[Any]:
    import numpy as np

    spelling = dumped["type"]["spelling"]
    dtype = np.dtype(spelling if spelling in ("float16", "complex64", "complex128") else dumped["type"]["code"])
    shape = dumped["shape"]
    array = np.fromfile(dumped["file"], dtype).reshape(shape) if "file" in dumped else np.zeros(shape, dtype)
    return array.T if dumped["columnMajor"] else array


def _list_of(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def run(
    source: str | os.PathLike[str],
    *,
    grid: Shape | None = None,
    block: Shape | None = None,
    args: Sequence[Any] | None = None,
    kernel: str | None = None,
    shared_bytes: int = 0,
    arrays: Mapping[str, ArrayLike] | None = None,
    constants: Mapping[str, float | tuple[int, ...]] | None = None,
    launch: str | Sequence[str] = (),
    defines: Mapping[str, object] | None = None,
    include: Sequence[str | os.PathLike[str]] = (),
    allow: str | Sequence[str] = (),
    argv: Sequence[str] = (),
    device: str | None = None,
    seed: int = 0,
    schedule: int | None = None,
) -> Result:
    """Runs and checks a source, which is a path or the code itself. It changes none of the arrays that it is given.

    A bare CUDA kernel takes `grid`, `block` and `args`: NumPy arrays, numbers and `Out`s. With `//@` directives,
    `arrays` replaces the contents of buffers, `constants` the constants, and `launch` the launches.

    A mistake of the kernel's is a finding in the result. Raises CannotRun if the source cannot run, and TypeError or
    ValueError for an argument that does not fit.
    """
    is_text = isinstance(source, str) and any(sign in source for sign in ("\n", "{", "<<<"))
    request: Json = {
        "text" if is_text else "file": os.fspath(source).removeprefix("\ufeff"),
        "settings": [f"{name}={arguments.value_text(value, name)}" for name, value in (constants or {}).items()],
        "launches": _list_of(launch),
        "defines": [
            f"{name}={int(value) if isinstance(value, bool) else value}" for name, value in (defines or {}).items()
        ],
        "includeFolders": [os.fspath(each) for each in ([include] if isinstance(include, str) else include)],
        "allow": _list_of(allow),
        "arguments": _list_of(argv),
        "seed": seed,
    }
    request |= {name: value for name, value in (("device", device), ("schedule", schedule)) if value is not None}
    ran = _Run(request)
    if grid is not None or block is not None or args is not None or kernel or shared_bytes:
        if grid is None or block is None or arrays or constants or launch:
            raise TypeError("args needs both grid and block, and goes with none of arrays, constants and launch")
        if not isinstance(args, list | tuple | None):
            raise TypeError("args must be a list or a tuple, with an item for each of the kernel's parameters")
        tuples = [arguments.tuple_text(grid, "grid"), arguments.tuple_text(block, "block")]
        tuples += [arguments.tuple_text(shared_bytes, "shared_bytes")] if shared_bytes else []
        ran.add_launch(kernel, ", ".join(tuples), args or ())
    elif arrays:
        ran.fill(arrays)
    opened = ran.opened = ran.server.ask("open", **ran.request)
    if "refusal" in opened:
        raise CannotRun(f"{opened['text']}\n{opened['refusal']}")
    report = opened["report"]
    findings, launches = tuple(map(finding_of, report["findings"])), tuple(map(launch_of, report["launches"]))
    return Result(findings, launches, ran.final_arrays(), opened["text"], report, _show=ran.show)
