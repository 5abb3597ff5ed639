"""Picks the top-level statements that some names need, so that the rest of a file need not run."""

import ast


def names_in(tree: ast.AST, context: type) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _only_defines(statement: ast.Try | ast.If) -> bool:
    """As an import with a fallback does, and the block that runs a script's own tests does not."""
    defining = ast.Import | ast.ImportFrom | ast.FunctionDef
    return "__name__" not in names_in(statement, ast.Load) and any(
        isinstance(part, defining) for part in statement.body
    )


def defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Try | ast.If) and _only_defines(statement):
        return {
            name
            for part in ast.walk(statement)
            if part is not statement and isinstance(part, ast.stmt)
            for name in defined_by(part)
        }
    return names_in(statement, ast.Store) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()


def used_by(statement: ast.stmt) -> set[str]:
    used = names_in(statement, ast.Load)
    if isinstance(statement, ast.FunctionDef):
        parameters = {node.arg for node in ast.walk(statement.args) if isinstance(node, ast.arg)}
        return used - parameters - names_in(statement, ast.Store)
    return used


def needed_by(wanted: set[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    wanted = wanted | {"*", "annotations"}
    kept: list[ast.stmt] = []
    while len(kept) < len(kept := [statement for statement in statements if defined_by(statement) & wanted]):
        wanted = wanted.union(*map(used_by, kept))
    return kept
