// Two ways to scan a block
// Both give running totals. With brentKung = 0, the Kogge-Stone scan makes 49 additions in 4 rounds. With
// brentKung = 1, the Brent-Kung scan goes up a tree and down again, and makes 26 additions in 7 rounds. Press Pin,
// change it, and compare under Steps > Phases.

//@ brentKung = 0
//@ in  int values[N] = i % 4 + 1
//@ out int totals[N]
//@ scan<<<1, N>>>(values, totals, brentKung)
//@ expect totals = sum(k, i + 1, values[k])

#define N 16  // A power of two.

__global__ void scan(const int* values,
                     int* totals,
                     int brentKung) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = values[t];
  __syncthreads();

  if (brentKung) {
    for (int gap = 1; gap < N; gap *= 2) {
      int i = (t + 1) * 2 * gap - 1;
      if (i < N) part[i] += part[i - gap];
      __syncthreads();
    }
    for (int gap = N / 4; gap > 0; gap /= 2) {
      int i = (t + 1) * 2 * gap - 1 + gap;
      if (i < N) part[i] += part[i - gap];
      __syncthreads();
    }
  } else {  // Kogge-Stone.
    for (int gap = 1; gap < N; gap *= 2) {
      int sum = part[t];
      if (t >= gap) sum += part[t - gap];
      __syncthreads();
      part[t] = sum;
      __syncthreads();
    }
  }
  totals[t] = part[t];
}
