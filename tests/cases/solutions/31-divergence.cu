// A warp that goes both ways: a solution
// A lane takes every second element, and its warp decides whether those are the even or the odd ones.

//@ in  int values[64] = i
//@ out int result[64]
//@ update<<<1, 64>>>(values, result)
//@ expect result = values[i] + (i % 2 ? -1 : 1)
//@ expect divergent <= 0%

__global__ void update(const int* values,
                       int* result) {
  int t = threadIdx.x;
  int i = t % 32 * 2 + t / 32;
  int value = values[i];
  if (i % 2 == 0) {
    value = value + 1;
  } else {
    value = value - 1;
  }
  result[i] = value;
}
