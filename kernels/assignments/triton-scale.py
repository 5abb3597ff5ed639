# Scale
# Task: write twice each element of x into y. Any n must work.

#@ n = 1000
#@ in  float x[n] = random
#@ out float y[n]
#@ scale[(triton.cdiv(n, 128),)](x, y, n, BLOCK=128)
#@ expect y = 2 * x[i]

#@ case "whole blocks" 1: n = 256
#@ hidden case "an overhang" 2: n = 1000

import triton
import triton.language as tl


@triton.jit
def scale(x, y, n, BLOCK: tl.constexpr):
    #@ begin hidden
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < n
    tl.store(y + offsets, 2 * tl.load(x + offsets, mask=inside), mask=inside)
    #@ end hidden
