"""Turns a grid, a block and Python's values into directives."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridlens.server import Json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

Shape = int | Sequence[int]
MAX_AXES = 3
C_TYPES = {"b1": "bool", "f4": "float", "f8": "double"}
C_TYPES |= {f"{kind}{size}": f"{'u' * (kind == 'u')}int{8 * size}_t" for kind in "iu" for size in (1, 2, 4, 8)}


@dataclass(frozen=True, eq=False)
class Out:
    """An argument that starts uninitialized, and that the kernel must write in full."""

    shape: Shape
    dtype: DTypeLike = "float32"


@dataclass(frozen=True)
class Buffer:
    """An array among the arguments, as Python knows it."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


def _code_of(dtype: np.dtype[Any]) -> str:
    return f"{dtype.kind}{dtype.itemsize}"


def _numbers_of(shape: Shape, what: str) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, shape if hasattr(shape, "__len__") else [shape]))  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"{what} must be a whole number or a tuple of them, and not {shape!r}") from None


def tuple_text(shape: Shape, what: str) -> str:
    numbers = _numbers_of(shape, what)
    if not 1 <= len(numbers) <= MAX_AXES:
        raise ValueError(f"{what} must have 1 to 3 numbers, and not {len(numbers)}")
    return str(numbers[0]) if len(numbers) == 1 else f"dim3{numbers}"


def value_text(value: Any, what: str) -> str:
    """As an expression of a directive."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if value is None:
        return "nullptr"
    if isinstance(value, tuple):
        return tuple_text(value, what)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise ValueError(f"{what} does not fit in 64 bits")
        return str(int(value)) if abs(value) < 2**63 else hex(value % 2**64)
    if isinstance(value, float):
        return (
            repr(value) if math.isfinite(value) else f"{'0' if math.isnan(value) else '-1' if value < 0 else '1'}.0 / 0"
        )
    raise TypeError(f"{what} is a {type(value).__name__}; give a number or a NumPy array")


def _stored_as(buffer: Buffer) -> tuple[str, tuple[int, ...]]:
    """The type and shape of its directive. One that directives lack is spelled as its parts."""
    code, shape = _code_of(buffer.dtype), buffer.shape or (1,)
    if buffer.dtype.kind == "c" and buffer.dtype.itemsize <= 16:
        code, shape = f"f{buffer.dtype.itemsize // 2}", (*shape, 2)
    elif buffer.dtype.names and not buffer.dtype.hasobject:
        code, shape = "u1", (*shape, buffer.dtype.itemsize)
    elif code == "f2":
        code = "u2"
    if code not in C_TYPES:
        raise TypeError(f"{buffer.name} holds {buffer.dtype}, which no kernel can take")
    if len(shape) > MAX_AXES:
        shape = (math.prod(shape[: 1 - MAX_AXES]), *shape[1 - MAX_AXES :])
    return code, shape


def _declaration(buffer: Buffer, value: NDArray[Any] | Out, file: Path) -> str:
    import numpy as np

    code, shape = _stored_as(buffer)
    declared = f"{C_TYPES[code]} {buffer.name}{''.join(f'[{size}]' for size in shape)}"
    if isinstance(value, Out):
        return f"out {declared}"
    if not value.size:
        return declared
    np.save(file, np.ascontiguousarray(value, buffer.dtype).reshape(-1).view(code).reshape(shape))
    return f'{declared} = file("{file}")'


def directives_for(
    names: list[str], args: Sequence[Any], folder: Path
) -> tuple[list[str], list[str], list[Buffer | None]]:
    """The buffers' directives, each argument's text, and each argument's buffer. The contents go into `folder`."""
    import numpy as np

    lines: list[str] = []
    texts: list[str] = []
    buffers: list[Buffer | None] = []
    for index, (name, value) in enumerate(zip(names, args)):
        buffer = None
        if isinstance(value, Out | np.ndarray):
            # One array that is given twice is one buffer, or the races between its two names would go unseen.
            buffer = next((known for known, earlier in zip(buffers, args) if earlier is value), None)
            if not buffer:
                _refuse_overlap(name, value, dict(zip(names[:index], args)))
                shape = _numbers_of(value.shape, f"the shape of {name}")
                buffer = Buffer(name, np.dtype(value.dtype).newbyteorder("="), shape)
                lines.append(_declaration(buffer, value, folder / f"{name}.npy"))
        texts.append(buffer.name if buffer else value_text(value, f"the argument {name}"))
        buffers.append(buffer)
    return lines, texts, buffers


def _refuse_overlap(name: str, value: Any, earlier: dict[str, Any]) -> None:
    import numpy as np

    for other, array in earlier.items():
        if isinstance(value, np.ndarray) and isinstance(array, np.ndarray) and np.shares_memory(value, array):
            raise ValueError(f"{other} and {name} overlap; give the very same array for both, or a copy for one")


def require_type(buffer: Buffer, parameter: Json) -> None:
    """NumPy's defaults are float64 and int64, whose bytes a kernel would take for other numbers."""
    import numpy as np

    code, spelling = parameter["type"]["code"], parameter["type"]["spelling"]
    wanted = np.dtype({"__half": "f2", "half": "f2"}.get(spelling, code))
    vector = {"float": "f4", "double": "f8", "int": "i4", "uint": "u4", "uchar": "u1"}.get(spelling.rstrip("1234"))
    if wanted.kind == "V" and vector:
        wanted = np.dtype(vector)
    held = buffer.dtype
    if spelling == "void" or (wanted.kind == "V" and (not held.names or held.itemsize == wanted.itemsize)):
        return
    fits = held.itemsize == wanted.itemsize and (held.kind == wanted.kind or {held.kind, wanted.kind} <= set("biu"))
    if fits or (held.kind in "cV" and wanted.kind != "V" and _stored_as(buffer)[0] in (_code_of(wanted), "u1")):
        return
    advice = f"each has {wanted.itemsize} bytes" if wanted.kind == "V" else f"make it an array of {wanted}"
    raise TypeError(f"the parameter {parameter['name']} points to {spelling}, but its array holds {held}; {advice}")
