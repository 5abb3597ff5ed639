# As on a GPU, a kernel's failed assert shows when the host waits.
import torch
import triton
import triton.language as tl


@triton.jit(debug=True)
def positive(values):
    tl.device_assert(tl.load(values) > 0, "not positive")


positive[(1,)](torch.zeros(1, device="cuda"))
try:
    torch.cuda.synchronize()
except RuntimeError as error:
    print(error)
