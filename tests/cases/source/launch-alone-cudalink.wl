n = 10^3; (* Threads, not blocks. *)
f = CUDAFunctionLoad[source, "addTwo", {{_Integer, "InputOutput"}, _Integer}, 256];
f[Range[n], n, n]
