# cupyx comes first, so that CuPy is imported in the middle of it.
import sys

import cupyx  # noqa: F401

import cupy as cp  # isort: skip

SOURCES = {
    "typo": r"""
    extern "C" __global__ void clear(float* a) {
      a[threadIdx.x] = nought;
    }""",
    "mangled": "__global__ void clear(float* a) { a[0] = 0; }",
    "too few": 'extern "C" __global__ void clear(float* a, int n) { a[0] = n; }',
}
if sys.argv[1] == "graph":
    cp.cuda.Stream().begin_capture()
cp.RawKernel(SOURCES[sys.argv[1]], "clear")((1,), (1,), (cp.empty(1, cp.float32),))
