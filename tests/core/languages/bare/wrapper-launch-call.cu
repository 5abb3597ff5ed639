// proposes: dim3(128)>>>
// broken: (n + 127) => n => unwritten
__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}
void twiceOnDevice(const float* in, float* out, int n) {
  void* arguments[] = {&in, &out, &n};
  cudaLaunchKernel((void*)twice, dim3((n + 127) / 128), dim3(128), arguments, 0, 0);
}
