code = "__global__ void cap(mint* list, mint n) {
  int i = threadIdx.x + blockIdx.x * blockDim.x;
  if (i < n) list[i] = list[i] > 10 ? 10 : list[i];
}";
cap = CUDAFunctionLoad[code, "cap", {{_Integer}, _Integer}, 32];
cap[Range[70], 70];
