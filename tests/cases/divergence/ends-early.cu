//@ int out[64]
//@ fill<<<1, 64>>>(out, 64)
//@ fill<<<1, 64>>>(out, 40)
__global__ void fill(int* out, int n) {
  assert(threadIdx.x < n);
  if (threadIdx.x < 7) out[threadIdx.x] = 1;
}
