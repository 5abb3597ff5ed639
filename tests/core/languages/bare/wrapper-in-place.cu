// proposes: float out[n]
// broken: (n + 127) / 128 => n / 128 => truncated-grid
// broken: 128>>> => 32>>> => truncated-grid
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  twice<<<(n + 127) / 128, 128>>>(in, out, n);
}
