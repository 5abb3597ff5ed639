// proposes: out float out[n]
// broken: blocks, 256 => blocks, 128 => unwritten
// broken: blocks, 256 => blocks, 64 => unwritten
// broken: blockIdx.x * blockDim.x + threadIdx.x => threadIdx.x => unwritten
// broken: twice<<< => blocks--; twice<<< => unwritten
// broken: twice<<< => --blocks; twice<<< => unwritten
// broken: twice<<< => n *= 2; twice<<< => unwritten
// broken: out, n); => out, n * sizeof(float)); => unwritten
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  int blocks = (n + 255) / 256;
  twice<<<blocks, 256>>>(in, out, n);
}
