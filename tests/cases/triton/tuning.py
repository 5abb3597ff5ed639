# The autotuner, compiled kernels, and the kinds of arguments.
import cupy as cp
import numpy as np
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

CONFIGS = [triton.Config({"B": size}) for size in (512, 256, 64, 32)]


@triton.heuristics({"EVEN": lambda args: args["n"] % args["B"] == 0})
@triton.jit
def add_up(x, total, n, B: tl.constexpr, EVEN: tl.constexpr):
    tl.static_assert(EVEN)
    tl.atomic_add(total, tl.sum(tl.load(x + tl.program_id(0) * B + tl.arange(0, B))))


def tuned(x, total, **options):
    prune = {"early_config_prune": lambda configs, named, **_: configs[1:]}
    kernel = triton.autotune(CONFIGS, key=["n"], prune_configs_by=prune, **options)(add_up)
    kernel[lambda meta: (128 // meta["B"],)](x, total, 128)
    return float(total[0]), kernel.best_config.kwargs["B"]


ones = torch.ones(128, device="cuda")
print(tuned(ones, torch.zeros(1, device="cuda")))  # As on a GPU, tuning has added to it too.
print(tuned(ones, torch.ones(1, device="cuda"), reset_to_zero=["total"]))
print(tuned(cp.ones(128, cp.float32), np.ones(1, np.float32), restore_value=["total"]))


@triton.jit
def gather(table, pair, out, B: tl.constexpr):
    row = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    at = tl.arange(0, B)
    tl.store(out + tl.program_id(0) * B + at, tl.load(row + at) + tl.load(pair[0] + at) * pair[1])


rows = [torch.full((4,), value, device="cuda") for value in (1.0, 2.0)]
table, out = torch.tensor([row.data_ptr() for row in rows], device="cuda"), torch.empty(8, device="cuda")
compiled = gather.warmup(table, (ones, 0.5), out, B=4, grid=(1,))
compiled._init_handles()
compiled[(2, 1, 1)](table, (ones, 0.5), out, 4)
print(out[::4].tolist(), compiled.n_regs > 0, gather[(2,)](table, (ones, 0.5), out, B=4) is compiled)


@triton.jit
def double(tiles):
    tiles.store([0, 0], 2 * tiles.load([0, 0]))


square = torch.ones(3, 4, device="cuda")
double[(1,)](TensorDescriptor.from_tensor(square, [4, 4]))
print(square.sum().item())

try:
    gather[(2,)](table, (ones, 0.5), torch.empty(8), B=4)
except ValueError as error:
    print(str(error).partition(" (")[0])


@triton.testing.perf_report(triton.testing.Benchmark(["n"], [1], "line", ["a"], ["a"], "plot", {}))
def benchmark(n, line):
    print("measured")


benchmark.run(print_data=True)
