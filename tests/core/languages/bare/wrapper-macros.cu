// proposes: sum<64><<<(count + THREADS - 1) / THREADS, THREADS, bytes>>> | sums[(count + THREADS - 1) / THREADS]
// broken: THREADS * sizeof(float) => THREADS => out-of-bounds
#define THREADS 64
#define DIV_UP(a, b) (((a) + (b) - 1) / (b))
template <int SIZE>
__global__ void sum(const float* in, float* sums, int n) {
  extern __shared__ float part[];
  int t = threadIdx.x, i = blockIdx.x * SIZE + t;
  part[t] = i < n ? in[i] : 0;
  for (int s = SIZE / 2; s > 0; s /= 2) {
    __syncthreads();
    if (t < s) part[t] += part[t + s];
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}
void sumOnDevice(const float* in, float* sums, int count, cudaStream_t stream) {
  const size_t bytes = THREADS * sizeof(float);
  sum<THREADS><<<DIV_UP(count, THREADS), THREADS, bytes, stream>>>(in, sums, count);
}
