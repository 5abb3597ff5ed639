// proposes: dim3 threads(side) | <<<(numel + side - 1) / side, threads>>> | side = 256
// broken: (numel + side - 1) / side => numel / side => unwritten
__global__ void copy(const float* in, float* out, int n, int blockSize) {
  int i = blockIdx.x * blockSize + threadIdx.x;
  if (i < n) out[i] = in[i];
}
void copyTensor(torch::Tensor in, torch::Tensor out) {
  auto sizes = in.sizes();
  auto side = sizes[1];
  int numel;
  numel = in.numel();
  dim3 threads(side);
  copy << <(numel + side - 1) / side, threads >> > (in.data_ptr<float>(), out.data_ptr<float>(), in.numel(), side);
}
