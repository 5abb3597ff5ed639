"""Makes notebooks, and finds the Python package and what it needs."""

import json

from program import ENVIRONMENT, GRIDLENS, ROOT

PATHS = [str(ROOT / "app/python"), str(ROOT / ".deps/notebook")]
VARIABLES = {
    "PYTHONPATH": ":".join(PATHS),
    "GRIDLENS_PROGRAM": str(GRIDLENS),
    "GRIDLENS_PYTHON_PACKAGES": str(ROOT / ".deps/python"),
    "PYTHONDONTWRITEBYTECODE": "1",
}
PACKAGE_ENVIRONMENT = ENVIRONMENT | VARIABLES

# Its store is on line 7.
UNGUARDED = """//@ n = 100
//@ in  float a[n] = i
//@ out float c[n]
//@ twice<<<cover(n), 32>>>(a, c, n)
__global__ void twice(const float* a, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  c[i] = 2 * i;
}
"""
GUARDED = UNGUARDED.replace("c[i] =", "if (i < n) c[i] =")


def notebook(*cells: str) -> str:
    """A cell that starts with "# Title" is prose."""
    code = {"cell_type": "code", "execution_count": None, "outputs": []}
    prose = {"cell_type": "markdown"}
    listed = [
        (prose if text.startswith("# Title") else code) | {"metadata": {}, "source": text.splitlines(keepends=True)}
        for text in cells
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"cells": listed, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4})
