# A pinned array is new even after another was freed. CuPy's own look at its libraries is no refusal.
import contextlib
import io

import cupy as cp
import cupyx

move = cp.RawKernel(
    'extern "C" __global__ void move(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x]; }', "move"
)
with contextlib.redirect_stdout(io.StringIO()):
    cp.show_config()
cupyx.zeros_pinned(40, "f")
host = cupyx.empty_pinned(40, "f")
host[:39] = 1
move((1,), (40,), (cp.asarray(host), cp.empty(40, "f")))
