// Many threads, one counter
// += is three steps: read, add, write. When two threads read the same old value, one of the two additions is lost.
// That is a race, and its outcome can change from run to run. atomicAdd(&counter, 1) takes the three steps as one.
//
// Task: each of the ten bins should count 30 digits. Make every addition count.

//@ n = 300
//@ in int digits[n] = i * 7 % 10
//@ int bins[10]
//@ histogram<<<cover(n), 64>>>(digits, bins, n)
//@ expect bins = (n + 9 - i * 3 % 10) / 10

__global__ void histogram(const int* digits, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bins[digits[i]] += 1;
}

//@ begin hidden
//@ case "as shown" 1
//@ case "n = 321" 1: n = 321
//@ end hidden
