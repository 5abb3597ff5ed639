# PyTorch's streams do not wait for the default one. Each function before `ordered` lacks one wait.
import cupy
import torch
import triton
import triton.language as tl


@triton.jit
def fill(values):
    tl.store(values + tl.arange(0, 16), 1.0)


def settled():
    tensor = torch.zeros(16, device="cuda")
    torch.cuda.synchronize()
    return tensor


def result_too_early(x):
    with torch.cuda.stream(side):
        fill[(1,)](x)
    print(x.sum().item())


def kernel_too_early(x):
    x[4:8].add_(1)
    with torch.cuda.stream(side):
        fill[(1,)](x)


def operations_alone(x):
    y = x + 1
    with torch.cuda.stream(side):
        y.mul(2)


def past_a_product(x):
    square = cupy.ones((4, 4), "f")
    x.add_(1)
    square @ square
    with torch.cuda.stream(side):
        x.mul(2)


def past_a_backward_pass(x):
    with torch.cuda.stream(side):
        batch = torch.full((16,), 2.0, device="cuda")
    x.requires_grad_().sum().backward()
    batch.sum()


def past_indexing(x):
    x.add_(1)
    x[torch.arange(2, device="cuda")]
    with torch.cuda.stream(side):
        x.mul(3)


def ordered(x):
    x.add_(1)
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        fill[(1,)](x)
        x.mul_(2)
    torch.cuda.current_stream().wait_stream(side)
    print(x.sum().item())


def ordered_by_the_host(x):
    y = torch.ones(16).cuda()
    with torch.cuda.stream(side):
        x.add_(y).nonzero()
    print(x.add_(1).cpu()[0].item())
    with torch.cuda.stream(side):
        x.zero_()


def ordered_by_a_mask(x):
    x.add_(1)
    x[x > 0]
    with torch.cuda.stream(side):
        x.mul(3)


def other_columns(x):
    cube = x.view(2, 2, 4)
    cube[:, :, ::2].fill_(1)
    with torch.cuda.stream(side):
        cube[:, :, 1::2].fill_(2)


def lent(x):
    with torch.cuda.stream(side):
        fill[(1,)](x)
        array = cupy.from_dlpack(x)
    print(array.get().sum())


def learned(x):
    weights = x.requires_grad_()
    with torch.cuda.stream(side):
        loss = (weights * 3).sum()
        loss.backward()
    torch.cuda.current_stream().wait_stream(side)
    print(weights.grad[0].item())


def evaluated_twice(x):
    norm = torch.nn.BatchNorm1d(4).cuda().eval()
    context = torch.cuda.stream(side)
    with torch.no_grad():
        for _ in range(2):
            with context:
                norm(x.view(4, 4))
            norm(x.view(4, 4))


def timed(x):
    with torch.cuda.stream(side):
        triton.testing.do_bench(lambda: fill[(1,)](x))
    print(x.sum().item())


side = torch.cuda.Stream()
for case in (result_too_early, kernel_too_early, operations_alone, past_a_product, past_a_backward_pass, past_indexing):
    case(settled())
    torch.cuda.synchronize()
for case in (ordered, ordered_by_the_host, ordered_by_a_mask, other_columns, lent, learned, evaluated_twice, timed):
    case(settled())
    torch.cuda.synchronize()
