// proposes: n = 1000 | out float c[n] | <<<4, 256>>>
// broken: <<<4, => <<<3, => unwritten
// broken: if (i < n)  =>  => out-of-bounds
__global__ void add(const float* a, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i];
}
add<<<4, 256>>>(d_a, d_c, 1000);
