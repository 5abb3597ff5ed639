// proposes: n = 512 | <<<n / 128, 128>>>
// broken: assert(n % 128 == 0); =>  => unwritten
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  assert(n % 128 == 0);
  twice<<<n / 128, 128>>>(in, out, n);
}
