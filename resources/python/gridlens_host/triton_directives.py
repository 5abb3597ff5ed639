"""Compiles one launch of a file with directives. Of the file, only what its kernel refers to is run."""

import ast
import json
from typing import Any

import triton
import triton.language as tl

from gridlens_host import channel, script, triton_compiler


def _names(tree: ast.AST, context: type) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _names(statement, ast.Store) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()


def _used_by(statement: ast.stmt) -> set[str]:
    used = _names(statement, ast.Load)
    if isinstance(statement, ast.FunctionDef):
        parameters = {node.arg for node in ast.walk(statement.args) if isinstance(node, ast.arg)}
        return used - parameters - _names(statement, ast.Store)
    return used


def _load_definitions(user: script.UserFile, wanted: set[str]) -> dict[str, Any]:
    tree = ast.parse(user.text, user.path)
    wanted = wanted | {"*", "annotations"}
    kept: list[ast.stmt] = []
    while len(kept) < len(kept := [statement for statement in tree.body if _defined_by(statement) & wanted]):
        wanted = wanted.union(*map(_used_by, kept))
    tree.body = kept
    namespace = vars(script.new_module(user, "gridlens_kernels"))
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
