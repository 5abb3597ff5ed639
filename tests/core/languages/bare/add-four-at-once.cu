// proposes: a[n] | out float c[n] | cdiv(n, 4 * threads)
__global__ void add(const float* a, float* c, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) reinterpret_cast<float4*>(c + i)[0] = reinterpret_cast<const float4*>(a + i)[0];
}
