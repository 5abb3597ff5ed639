# What scripts use around their kernels: streams, events, special memory, records, tuples, printing and random numbers.
import math

import numba
import numpy as np
from numba import cuda
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32

WEIGHTS = np.array([1.0, 2.0, 3.0], np.float32)
Point = np.dtype([("x", np.float32), ("id", np.int32)])


@numba.njit
def twice(value):
    return 2 * value


@cuda.jit
def scale(source, target, pair, turn):
    i = cuda.grid(1)
    if i < target.size:
        weights = cuda.const.array_like(WEIGHTS)
        target[i] = twice(source[i]) * weights[i % 3] + pair[0] * pair[1] + turn.imag + math.sqrt(16.0)


@cuda.jit
def tag(points, states, draws):
    i = cuda.grid(1)
    points[i].id = i
    draws[i] = xoroshiro128p_uniform_float32(states, i)
    if i == 1:
        print("point", i, points[i].x)


@cuda.jit
def mirror(values):
    i = cuda.grid(1)
    values[i] = i
    cuda.cg.this_grid().sync()
    values[4 + i] = values[3 - i]


print(cuda.is_available(), cuda.get_current_device().WARP_SIZE, twice(np.arange(3)[-1]))
stream, start, end = cuda.stream(), cuda.event(), cuda.event()
managed = cuda.managed_array(6, np.float32)
managed[:] = 1
start.record(stream)
scale[1, 8, stream](managed[::2], managed[::2], (2, 0.5), 1j)
end.record(stream)
stream.synchronize()
print(managed.tolist(), cuda.event_elapsed_time(start, end) >= 0)

table = cuda.device_array((2, 3), np.int16)
table[:] = 7
table[:, 1] = [1, 2]
print(table.copy_to_host().tolist(), table[1, 1])

points, draws = np.zeros(2, Point), cuda.pinned_array(2, np.float32)
tag[[1], [2]](points, create_xoroshiro128p_states(2, seed=1), cuda.Out(draws))
print(points["id"].tolist(), all(0 < draw < 1 for draw in draws))

square = cuda.to_device(np.zeros(8, np.int32))
mirror[2, 2](square)
print(square.reshape(2, 4).T.copy_to_host().tolist())
assert cuda.pinned_array((3, 2), strides=(8, 24)).flags.f_contiguous
