// A sum as a tree: a solution
// The round stands in a loop, with its barrier outside the `if`.

//@ in  int values[N] = i + 1
//@ out int total[1]
//@ reduce<<<cover(N), N>>>(values, total)
//@ expect total = sum(k, N, values[k])

#define N 16

__global__ void reduce(const int* values,
                       int* total) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = values[t];
  __syncthreads();

  for (int half = N / 2; half > 0; half /= 2) {
    if (t < half)
      part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) total[0] = part[0];
}
