// proposes: out float Y[N] | cover(N), 16
// broken: __syncthreads();  // Read. =>  => race
#define SECTION_SIZE 16
__global__ void scan(float* X, float* Y, unsigned N) {
  __shared__ float XY[SECTION_SIZE];
  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  XY[t] = i < N ? X[i] : 0;
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    float sum = t >= stride ? XY[t] + XY[t - stride] : XY[t];
    __syncthreads();  // Read.
    XY[t] = sum;
  }
  if (i < N) Y[i] = XY[t];
}
