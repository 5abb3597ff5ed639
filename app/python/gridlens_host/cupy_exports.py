"""Replaces the functions that CuPy's compiled modules call in one another.

CuPy holds its own copy of the CUDA Runtime, so no library can stand in for that. But Cython links its modules through
capsules in `__pyx_capi__`, each named by its C signature, and an importer keeps the pointer in a static variable.
"""

import ctypes
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader
from types import ModuleType
from typing import Any

from gridlens_host import capsules

LOADED, WRITABLE = 1, 2  # PT_LOAD and PF_W.
NUMBERS = {"float": ctypes.c_float, "intptr_t": ctypes.c_ssize_t, "size_t": ctypes.c_size_t}
NUMBERS |= {"unsigned int": ctypes.c_uint}

_keep_for_ever = capsules.python_api("Py_IncRef", None, ctypes.py_object)
_of_thread = threading.local()


def raise_deferred() -> None:
    """An exception cannot leave a callback of ctypes. Like CUDA's own errors, it comes out of a later call."""
    if error := vars(_of_thread).pop("error", None):
        raise error


def _c_type(spelling: str) -> Any:
    is_object = spelling.startswith(("PyObject *", "struct __pyx_obj"))
    return ctypes.py_object if is_object else NUMBERS.get(spelling, ctypes.c_int)


def _callback(signature: str, function: Callable[..., Any]) -> int:
    result, _, parameters = signature.removesuffix(")").partition("(")
    # Cython's own parameters come last, and are left unread.
    wanted = parameters.partition("int __pyx_skip_dispatch")[0].removeprefix("void").split(", ")
    nothing = None if _c_type(result.strip()) is ctypes.py_object else 0
    state = _of_thread

    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except BaseException as error:
            state.error = error
            return nothing

    callback = ctypes.PYFUNCTYPE(_c_type(result.strip()), *map(_c_type, filter(None, wanted)))(call)
    _keep_for_ever(callback)  # CuPy's objects still call it while Python shuts down.
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def _static_variables(module: ModuleType) -> Iterator[Any]:
    """The words of a compiled module that start as zeros, found through its ELF header."""
    base = ctypes.c_size_t.from_address(ctypes.CDLL(module.__file__)._handle).value
    table, entry_bytes, entries = struct.unpack("32xQ14xHH", ctypes.string_at(base, 58))
    for at in range(base + table, base + table + entries * entry_bytes, entry_bytes):
        kind, flags, start, in_file, in_memory = struct.unpack("II8xQ8xQQ", ctypes.string_at(at, 48))
        if kind == LOADED and flags & WRITABLE:
            first = -(-(start + in_file) // 8)
            yield (ctypes.c_size_t * max(0, (start + in_memory) // 8 - first)).from_address(base + 8 * first)


def redirect(replacements: dict[ModuleType, dict[str, Callable[..., Any]]]) -> None:
    """For the modules that are loaded, and those to come."""
    moves = {}
    for exporter, functions in replacements.items():
        for name in functions.keys() & exporter.__pyx_capi__.keys():
            capsule = exporter.__pyx_capi__[name]
            signature = capsules.name_of(capsule)
            callback = moves[capsules.pointer_of(capsule, signature)] = _callback(signature.decode(), functions[name])
            capsules.set_pointer(capsule, callback)
    for name, module in list(sys.modules.items()):
        # A look at one of the lazy modules would import it.
        if (
            name.startswith("cupy")
            and type(module) is ModuleType
            and isinstance(module.__loader__, ExtensionFileLoader)
        ):
            for words in _static_variables(module):
                for index, word in enumerate(words[:]):
                    if word in moves:
                        words[index] = moves[word]
