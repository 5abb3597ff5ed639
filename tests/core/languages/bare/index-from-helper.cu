// proposes: out float to[count] | cover(count)
// broken: if (at >= count) return; =>  => out-of-bounds
__device__ int position() { return threadIdx.x + blockDim.x * blockIdx.x; }
__global__ void relu(float* from, float* to, size_t count) {
  const auto at = static_cast<size_t>(position());
  if (at >= count) return;
  *(to + at) = fmaxf(*(from + at), 0.f);
}
