import numpy as np
from numba import cuda
from numba.cuda.core import config
from numba.cuda.memory_management import rtsys

config.CUDA_ENABLE_NRT = config.CUDA_NRT_STATS = True


@cuda.jit
def total(a, out):
    out[0] = a.copy().sum()


out = np.zeros(1)
total[1, 1](np.arange(4.0), out)
counts = rtsys.get_allocation_stats()
print(out[0], counts.alloc, counts.free)
