// proposes: n > 1024 ? 1024 : n
// broken: (n + threads - 1) => n => unwritten
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  int threads = n;
  if (threads > 1024) threads = 1024;
  twice<<<(n + threads - 1) / threads, threads>>>(in, out, n);
}
