// proposes: , 128>>>
// broken: (n + 127) => n => unwritten
#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  LAUNCH(twice, (n + 127) / 128, 128, in, out, n);
}
