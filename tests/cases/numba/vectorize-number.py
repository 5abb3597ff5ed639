import numpy as np
from numba import vectorize


@vectorize(["float32(float32, float32)"], target="cuda")
def scaled(a, factor):
    return a * factor


print(scaled(np.arange(4, dtype=np.float32), np.float32(2)))
