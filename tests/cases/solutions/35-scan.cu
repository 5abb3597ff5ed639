// Running totals: a solution
// A thread keeps its new sum to itself until the whole block has read.

//@ in  int values[N] = i + 1
//@ out int totals[N]
//@ scan<<<1, N>>>(values, totals)
//@ expect totals = sum(k, i + 1, values[k])

#define N 8

__global__ void scan(const int* values,
                     int* totals) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = values[t];
  __syncthreads();

  for (int gap = 1; gap < N; gap *= 2) {
    int sum = part[t];
    if (t >= gap) sum += part[t - gap];
    __syncthreads();
    part[t] = sum;
    __syncthreads();
  }
  totals[t] = part[t];
}
