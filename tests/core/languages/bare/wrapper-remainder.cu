// proposes: int threads = 96 | <<<blocks, threads>>>
// broken: if (n % threads != 0) blocks++; =>  => unwritten
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void other(int n) { int threads = 7; }
void twiceOnDevice(const float* in, float* out, int n, int threads = 96) {
  int blocks = n / threads;
  if (n % threads != 0) blocks++;
  twice<<<blocks, threads>>>(in, out, n);
}
