// proposes: input[n] = i | output[1] | <<<1, 64>>> | n = 128
// broken: __syncthreads(); =>  => race
__global__ void sum(float* input, float* output) {
  unsigned i = threadIdx.x;
  for (unsigned stride = blockDim.x; stride >= 1; stride /= 2) {
    if (i < stride) input[i] += input[i + stride];
    __syncthreads();
  }
  if (i == 0) *output = input[0];
}
