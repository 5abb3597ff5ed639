"""Compiles one launch of a file with directives. Of the file, only what its kernel refers to is run."""

import ast
import json
from typing import Any

import triton
import triton.language as tl

from gridlens_host import answer, channel, definitions, script, triton_compiler


def _load_definitions(user: script.UserFile, wanted: set[str]) -> dict[str, Any]:
    namespace = vars(script.new_module(user, "gridlens_kernels"))
    tree = answer.set_apart(ast.parse(user.text, user.path), namespace)
    tree.body = definitions.needed_by(wanted, tree.body)
    try:
        exec(compile(tree, user.path, "exec", dont_inherit=True), namespace)
    except Exception as error:
        traceback = error.__traceback__
        line = traceback.tb_next.tb_lineno if traceback and traceback.tb_next else 0
        raise script.Refusal(script.shortened(f"{type(error).__name__}: {error}"), line) from None
    return namespace


def _kernels_in(user: script.UserFile) -> list[str]:
    functions = (node for node in ast.parse(user.text).body if isinstance(node, ast.FunctionDef))
    return [node.name for node in functions if any("jit" in ast.unparse(line) for line in node.decorator_list)]


def _value(argument: dict[str, Any]) -> Any:
    if "pointer" in argument:
        return triton_compiler.Pointer(argument["pointer"], argument["offset"])
    if "dtype" in argument:
        if not isinstance(getattr(tl, argument["dtype"], None), tl.dtype):
            raise script.Refusal(f"tl.{argument['dtype']} is no type")
        return getattr(tl, argument["dtype"])
    return float(argument["real"]) if "real" in argument else argument["value"]


def serve(user: script.UserFile, request: str) -> None:
    """core/languages/python/triton_compiler.cpp writes the request and reads the answer."""
    launch = json.loads(request)
    name = launch["kernel"]
    kernel = _load_definitions(user, {name}).get(name)
    if not isinstance(kernel, triton.KernelInterface):
        kernels = ", ".join(_kernels_in(user)) or "none"
        raise script.Refusal(f"there is no @triton.jit function '{name}'; this file has {kernels}")
    positional = [_value(given) for given in launch["arguments"] if not given["keyword"]]
    keywords = {given["keyword"]: _value(given) for given in launch["arguments"] if given["keyword"]}
    compiled = triton_compiler.compile_launch(user, kernel, positional, keywords)
    plain, _ = triton_compiler.untuned(kernel, positional, keywords)
    channel.tell(
        {
            "op": "compiled",
            "ptx": compiled.ptx,
            "entry": compiled.entry,
            "threads": compiled.threads,
            "shared": compiled.shared_bytes,
            "hidden": compiled.hidden_parameters,
            "names": plain.arg_names,
            "types": list(compiled.types.items()),
            "numbers": {key: repr(+value) for key, value in compiled.values.items() if isinstance(value, int | float)},
            "isTuned": plain is not kernel,
        }
    )
