// proposes: counts[7] | 'a' + i % 26
// broken: atomicAdd(&counts[letter / 4], 1) => counts[letter / 4]++ => race
__global__ void histogram(char* text, unsigned length, unsigned* counts) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= length) return;
  int letter = text[i] - 'a';
  if (letter >= 0 && letter < 26) atomicAdd(&counts[letter / 4], 1);
}
