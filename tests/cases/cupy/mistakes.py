# Mistakes that CuPy lets pass on a GPU.
import cupy as cp
from cupyx import jit

scale = cp.RawKernel(r"""
extern "C" __global__ void scale(const float* x, float* y, float by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = by * x[i];
}""", "scale")
count = cp.RawKernel(r"""
extern "C" __global__ void count(int* total) {
  *total += 1;
}""", "count")
shift = cp.ElementwiseKernel("raw T source", "T shifted", """
    shifted = source[i + 1]
""", "shift")


@jit.rawkernel()
def mark(marks):
    marks[jit.threadIdx.x] = 1


x = cp.ones(100, cp.float32)
y = cp.empty_like(x)
scale((100 // 32,), (32,), (x, y, cp.float32(2), 100))
cp.allclose(y, 2 * x)
scale((4,), (32,), (x, y, 2.0, 100))
scale((4,), (32,), (cp.ones(100), y, cp.float32(2), 100))
count((1,), (64,), (cp.zeros(1, cp.int32),))
shift(cp.arange(10.0), cp.empty(10))
mark[1, 8](cp.zeros(5))
with cp.cuda.Stream(non_blocking=True):
    scale((4,), (32,), (x, y, cp.float32(2), 100))
try:
    scale((4,), (32,), (x.get(), y, cp.float32(2), 100))
except TypeError as error:
    print("numpy.ndarray" in str(error))
try:
    scale((1,), (2048,), (x, y, cp.float32(2), 100))
except cp.cuda.driver.CUDADriverError:
    print("too large")
