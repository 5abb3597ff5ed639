# Each way to write a kernel, with streams and the memory that the host shares.
import cupy as cp
import cupyx
import numpy as np
from cupyx import jit
from cupyx.profiler import benchmark

module = cp.RawModule(
    code=r"""
    #include <cupy/complex.cuh>
    __constant__ float weights[2];
    float twice(float value) { return 2 * value; }
    template <class T> __global__ void scale(T* values, T by, int n) {
      if (threadIdx.x < n) values[threadIdx.x] *= by;
    }
    extern "C" __global__ void weigh(float* values) {
      __shared__ float tile[8];
      tile[threadIdx.x] = values[threadIdx.x];
      __syncthreads();
      values[threadIdx.x] = twice(tile[7 - threadIdx.x]) * weights[threadIdx.x % 2];
    }
    extern "C" __global__ void turn(complex<float>* z) { z[threadIdx.x] *= complex<float>(0, 1); }
    """,
    name_expressions=["scale<float>", "scale<double>"],
)
scale, weigh = module.get_function("scale<float>"), module.get_function("weigh")
x = cp.arange(8, dtype=cp.float32)
scale((1,), (32,), (x, cp.float32(3), 8))
cp.ndarray(2, cp.float32, module.get_global("weights")).set(np.array([1, -1], np.float32))
weigh((1,), (8,), (x,))
print(x[:3], weigh.shared_size_bytes, weigh.num_regs > 0)
z = cp.array([1 + 2j], cp.complex64)
module.get_function("turn")((1,), (1,), (z,))
print(z)

length = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "length")
print(length(cp.array([[3.0, 4.0], [5.0, 12.0]]), axis=1))


@cp.fuse()
def squares(a, b):
    return cp.sum((a - b) * (a - b))


@jit.rawkernel()
def backwards(source, target, n):
    i = jit.grid(1)
    if i < n:
        target[i] = source[n - 1 - i]


y = cp.empty_like(x)
backwards[1, 32](x, y, cp.uint32(8))
print(y[-3:], squares(x, y))

stream, host = cp.cuda.Stream(non_blocking=True), cupyx.empty_pinned(8, np.float32)
cp.cuda.Device().synchronize()
with stream:
    scale((1,), (8,), (y, cp.float32(0.5), 8))
    y.get(out=host, blocking=False)
    done = stream.record()
done.synchronize()
print(host[-1])

with cp.cuda.using_allocator(cp.cuda.malloc_managed):
    print(cp.full(3, 2).sum())
print(np.isnan(benchmark(scale, ((1,), (8,), (x, cp.float32(2), 8))).gpu_times).all(), x[0])
