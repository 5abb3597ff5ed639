// proposes: in[N][C] | weight[C] | out float mean[N] | cdiv(N, 8), 256
__global__ void normalise(float* out, float* mean, const float* in, const float* weight, int N, int C) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= N) return;
  const float* x = in + row * C;
  float sum = 0;
  for (int c = lane; c < C; c += 32) sum += x[c];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
  if (lane == 0) mean[row] = sum / C;
  for (int c = lane; c < C; c += 32) out[row * C + c] = (x[c] - sum / C) * weight[c];
}
