// proposes: out float Y[N] | threads = 128 | cdiv(N, 2 * threads)
// broken: __syncthreads();  // Down. =>  => race
#define SECTION_SIZE 256
__global__ void scan(float* X, float* Y, unsigned N) {
  __shared__ float XY[SECTION_SIZE];
  unsigned t = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + t;
  XY[t] = i < N ? X[i] : 0;
  XY[t + blockDim.x] = i + blockDim.x < N ? X[i + blockDim.x] : 0;
  for (unsigned stride = 1; stride <= blockDim.x; stride *= 2) {
    __syncthreads();
    unsigned at = (t + 1) * 2 * stride - 1;
    if (at < SECTION_SIZE) XY[at] += XY[at - stride];
  }
  for (int stride = SECTION_SIZE / 4; stride > 0; stride /= 2) {
    __syncthreads();  // Down.
    unsigned at = (t + 1) * stride * 2 - 1;
    if (at + stride < SECTION_SIZE) XY[at + stride] += XY[at];
  }
  __syncthreads();
  if (i < N) Y[i] = XY[t];
  if (i + blockDim.x < N) Y[i + blockDim.x] = XY[t + blockDim.x];
}
