// Histogram
// Task: count how often each of the 16 values occurs, with many threads. The launch of count is yours to write too.

//@ n = 3000
//@ in int values[n] = random * 16
//@ int bins[16]
//@ int reference[16]
//@ count<<<1, 1>>>(values, bins, n)
//@ countAlone<<<1, 1>>>(values, reference, n)
//@ expect bins = final(reference)

//@ exercise count, launch
//@ case "a few" 1: n = 20
//@ hidden case "many" 3: n = 50000

__global__ void count(const int* values, int* bins, int n) {
}

__global__ void countAlone(const int* values, int* bins, int n) {
  for (int i = 0; i < n; ++i) ++bins[values[i]];
}
