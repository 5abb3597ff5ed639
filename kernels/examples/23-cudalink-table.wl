(* CUDALink: a result as a table
   Each thread reports its place in its block and its block's place in the grid. TableForm lays the three lists out
   in rows. Change the block from 4 to 5, and watch the rows. *)

source = "
  __global__ void report(mint *index, mint *thread, mint *block, mint length) {
    int at = threadIdx.x + blockIdx.x * blockDim.x;
    if (at < length) {
      index[at] = at;
      thread[at] = threadIdx.x;
      block[at] = blockIdx.x;
    }
  }";

report = CUDAFunctionLoad[source, "report",
  {{_Integer, "Output"}, {_Integer, "Output"}, {_Integer, "Output"}, _Integer}, 4];
zeros = ConstantArray[0, 12];
TableForm[report[zeros, zeros, zeros, 12],
  TableHeadings -> {{"index", "threadIdx.x", "blockIdx.x"}, None}]
