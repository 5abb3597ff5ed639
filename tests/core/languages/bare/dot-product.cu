// proposes: a[N] | c[cdiv(N, threads)] | threads = 64
const int N = 33 * 64;
const int threadsPerBlock = 64;
__global__ void dot(float* a, float* b, float* c) {
  __shared__ float cache[threadsPerBlock];
  float own = 0;
  for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < N; i += blockDim.x * gridDim.x) own += a[i] * b[i];
  cache[threadIdx.x] = own;
  __syncthreads();
  for (int i = blockDim.x / 2; i != 0; i /= 2) {
    if (threadIdx.x < i) cache[threadIdx.x] += cache[threadIdx.x + i];
    __syncthreads();
  }
  if (threadIdx.x == 0) c[blockIdx.x] = cache[0];
}
