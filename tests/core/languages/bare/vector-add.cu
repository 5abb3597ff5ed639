// proposes: in  float a[n] | out float c[n] | cover(n), 256
// broken: if (i < n)  =>  => out-of-bounds
// broken: i < n => i <= n => out-of-bounds
// broken: a[i] + => a[i + 1] + => out-of-bounds
// broken: blockIdx.x * blockDim.x => blockIdx.x => unwritten
__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
