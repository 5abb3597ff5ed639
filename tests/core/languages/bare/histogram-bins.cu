// proposes: bins[numBins]
// broken: atomicAdd(bins + values[i], 1) => bins[values[i]] += 1 => race
__global__ void histogram(const int* values, int* bins, int n, int numBins) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(bins + values[i], 1);
}
