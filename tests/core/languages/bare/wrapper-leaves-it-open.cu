// proposes: cover(n), threads>>> | threads = 256
__global__ void fill(float* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = i;
}
void fillOnDevice(float* data, int n, int blocks, int threads) { fill<<<blocks, threads>>>(data, n); }
