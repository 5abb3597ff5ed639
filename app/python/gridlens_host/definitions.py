"""Picks the top-level statements that some names need, so that the rest of a file need not run."""

import ast


def names_in(tree: ast.AST, context: type) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _root_of(target: ast.expr) -> ast.expr:
    return _root_of(target.value) if isinstance(target, ast.Subscript) else target


def defined_by(statement: ast.stmt) -> set[str]:
    """The names that it binds, or of which it sets an element. The block that runs a script's own tests has none."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        roots = {root.id for root in map(_root_of, targets) if isinstance(root, ast.Name)}
        return roots.union(*(names_in(target, ast.Store) for target in targets))
    if isinstance(statement, ast.If) and "__name__" in names_in(statement.test, ast.Load):
        return set()
    handlers = [inner for handler in getattr(statement, "handlers", []) for inner in handler.body]
    inner = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.stmt)]
    return {name for part in inner + handlers for name in defined_by(part)}


def used_by(statement: ast.stmt) -> set[str]:
    parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return names_in(statement, ast.Load) - parameters - names_in(statement, ast.Store)


def needed_by(wanted: set[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    wanted = wanted | {"*", "annotations"}
    kept: list[ast.stmt] = []
    while len(kept) < len(kept := [statement for statement in statements if defined_by(statement) & wanted]):
        wanted = wanted.union(*map(used_by, kept))
    return kept
