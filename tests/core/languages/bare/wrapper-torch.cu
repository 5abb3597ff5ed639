// proposes: dim3 threads(32, 4) | (w + threads.x - 1) / threads.x | out float out[h][w] | invert<float><<<blocks, threads>>>
// broken: (a + b - 1) / b => a / b => unwritten
// broken: cdiv(w, threads.x), cdiv(h, threads.y) => cdiv(h, threads.x), cdiv(w, threads.y) => unwritten
// broken: && y < height =>  => out-of-bounds
#include <torch/extension.h>
inline unsigned cdiv(unsigned a, unsigned b) { return (a + b - 1) / b; }
template <class T>
__global__ void invert(const T* in, T* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = 1 - in[y * width + x];
}
torch::Tensor invertImage(const torch::Tensor& image) {
  const auto h = image.size(0), w = image.size(1);
  auto result = torch::empty_like(image);
  dim3 threads(32, 4);
  dim3 blocks(cdiv(w, threads.x), cdiv(h, threads.y));
  AT_DISPATCH_FLOATING_TYPES(image.scalar_type(), "invert", [&] {
    invert<scalar_t><<<blocks, threads, 0, at::cuda::getCurrentCUDAStream()>>>(
        image.data_ptr<scalar_t>(), result.data_ptr<scalar_t>(), w, h);
  });
  return result;
}
