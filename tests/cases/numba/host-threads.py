# The kernel has the even elements of a managed array, and a host thread one between them. No update may be lost.
import threading

import numpy as np
from numba import cuda


@cuda.jit
def increment(values):
    values[2 * cuda.threadIdx.x] += 1


def count():
    global counted
    while not done.wait(0.0001):
        values[1] += 1
        counted += 1


values = cuda.managed_array(128, np.int32)
values[:] = 0
increment[1, 64](values)
cuda.synchronize()
counted, done = 0, threading.Event()
other = threading.Thread(target=count)
other.start()
for _ in range(200):
    increment[1, 64](values)
    cuda.synchronize()
done.set()
other.join()
print(values[2], counted - values[1])
