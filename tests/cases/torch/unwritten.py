"""Each tensor has a tail that no kernel writes, and reaches the host or an operation in another way."""

import torch
import triton
import triton.language as tl


@triton.jit
def fill(copied, summed, converted, sliced, staged, source, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(copied + i, 1.0)
    tl.store(summed + i, 1.0)
    tl.store(converted + i, 1.0)
    tl.store(sliced + i, 1.0)
    tl.store(staged + i, tl.load(source + i))


torch.ones(19).sum()  # The host's allocator may hand these ones out again.
copied, summed, converted, sliced = (torch.empty(16 + tail, device="cuda") for tail in (1, 2, 4, 8))
staged = torch.empty(19).cuda()
source = torch.empty_like(copied)
source[:11] = 1
fill[(1,)](copied, summed, converted, sliced, staged, source, N=16)
print(copied.cpu()[-1].item())
print(summed.sum().item())
print(torch.allclose(converted.double(), torch.ones(20, dtype=torch.float64, device="cuda")))
print(sliced[14:21].tolist())
print(staged[11:].max().item())
