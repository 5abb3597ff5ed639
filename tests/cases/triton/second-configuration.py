# Only the larger tile overruns. The interpreter, which people without a GPU turn on, would check neither.
import os

os.environ["TRITON_INTERPRET"] = "1"

import numpy as np
import triton
import triton.language as tl


@triton.autotune([triton.Config({"B": 32}), triton.Config({"B": 128})], key=[])
@triton.jit
def fill(y, B: tl.constexpr):
    tl.store(y + tl.program_id(0) * B + tl.arange(0, B), 1)


y = np.zeros(96, np.int32)
fill[lambda meta: (triton.cdiv(96, meta["B"]),)](y)
print(y.sum(), fill.best_config.kwargs)
