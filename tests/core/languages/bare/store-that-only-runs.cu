// proposes: //@ out float out[n]
__global__ void copy(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef __EDG__  // The syntax tree lacks the store.
  if (i < n) out[i] = in[i];
#endif
}
