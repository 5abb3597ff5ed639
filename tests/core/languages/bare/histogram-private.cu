// proposes: values[n] = i % NUM_BINS | bins[NUM_BINS]
// broken: __syncthreads();  // Counted. =>  => race
#define NUM_BINS 10
__global__ void histogram(const int* values, int* bins, int n) {
  __shared__ int own[NUM_BINS];
  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) own[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) atomicAdd(&own[values[i]], 1);
  __syncthreads();  // Counted.
  for (int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) atomicAdd(&bins[b], own[b]);
}
