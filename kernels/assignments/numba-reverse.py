# Reverse
# Task: write the elements of source into target, from the last to the first.

#@ case "whole blocks" 1: N = 256
#@ hidden case "an overhang" 2: N = 1000

import numpy as np
from numba import cuda

N = 100
THREADS = 128


@cuda.jit
def reverse(source, target):
    #@ begin hidden
    i = cuda.grid(1)
    if i < source.size:
        target[source.size - 1 - i] = source[i]
    #@ end hidden


numbers = np.random.rand(N)
result = cuda.device_array(N)
reverse[(N + THREADS - 1) // THREADS, THREADS](cuda.to_device(numbers), result)
np.testing.assert_array_equal(result.copy_to_host(), numbers[::-1])
