# Managed, mapped and pinned arrays start with no values, whether the host or a kernel is to fill them.
import sys

import numpy as np
from numba import cuda


@cuda.jit
def twice(source, out):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = 2 * source[i]


@cuda.jit
def move(source, out):
    out[cuda.grid(1)] = source[cuda.grid(1)]


def last_input_left_out():
    source = cuda.managed_array(32, np.float32)
    source[:31] = 0
    twice[1, 32](source, cuda.device_array(32, np.float32))


def staged_in_part():
    staging = cuda.pinned_array(32, np.int32)
    staging[8:] = 1
    twice[1, 32](cuda.to_device(staging), cuda.device_array(32, np.int32))


def output_left_out():
    out = cuda.mapped_array(32, np.float64)
    twice[1, 30](cuda.to_device(np.zeros(32)), out)
    cuda.synchronize()
    print(np.allclose(out, 0))


def filled():
    source, out = cuda.managed_array(33, np.uint8), cuda.managed_array(33, np.uint8)
    source[:17] = 0
    twice[1, 17](source, out)
    cuda.synchronize()
    source[17:] = 3
    twice[1, 33](source, out)
    cuda.synchronize()

    padded = np.dtype([("count", "i4"), ("mass", "f8")], align=True)
    records, moved = cuda.managed_array(4, padded), cuda.managed_array(4, padded)
    records["count"], records["mass"] = 1, 2
    move[1, 4](records, moved)

    random = cuda.pinned_array(4096, np.uint32)
    by_chance = random[0]
    random[:] = np.arange(4096)
    random[77] = by_chance
    move[16, 256](cuda.to_device(random), cuda.device_array(4096, np.uint32))

    text = cuda.mapped_array(64, np.uint8)
    text[:5] = list("ab日".encode())  # Its last byte is the first of the filling.
    move[1, 5](text, cuda.device_array(5, np.uint8))
    cuda.synchronize()
    print(out.sum(), moved["mass"].sum())


globals()[sys.argv[1]]()
