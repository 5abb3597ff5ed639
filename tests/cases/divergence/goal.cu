//@ n = 40
//@ int out[64]
//@ fill<<<1, 64>>>(out, n)
//@ expect divergent <= 25%
__global__ void fill(int* out, int n) {
  out[threadIdx.x] = threadIdx.x < n ? 1 : 2;
}
