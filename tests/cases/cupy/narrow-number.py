import cupy as cp

store = cp.RawKernel('extern "C" __global__ void store(float* a, long long n) { a[0] = n; }', "store")
store((1,), (1,), (cp.zeros(1, cp.float32), cp.int32(3)))
