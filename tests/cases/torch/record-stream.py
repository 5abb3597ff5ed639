# A freed tensor's memory goes to the next tensor of its own stream. Each function before `lent` lacks a wait.
import torch
import triton
import triton.language as tl


@triton.jit
def double(values):
    at = values + tl.arange(0, 16)
    tl.store(at, 2 * tl.load(at))


def made_in_a_side_stream():
    with torch.cuda.stream(side):
        batch = torch.ones(16, device="cuda")
    main.wait_stream(side)
    total = batch.sum()
    del batch
    with torch.cuda.stream(side):
        torch.zeros(16, device="cuda")
    return total


def replaced_in_a_loop():
    for _ in range(3):
        x = torch.ones(16, device="cuda")
        side.wait_stream(main)
        with torch.cuda.stream(side):
            double[(1,)](x)


def filled_by_another_stream():
    doubled = torch.ones(16, device="cuda") * 2
    fresh = torch.empty(16, device="cuda")
    with torch.cuda.stream(side):
        fresh.fill_(7)
    return doubled


def lent(tell=lambda x: None):
    x = torch.ones(16, device="cuda")
    side.wait_stream(main)
    with torch.cuda.stream(side):
        double[(1,)](x)
    tell(x)


def recorded():
    lent(lambda x: x[4:].record_stream(side))
    torch.ones(16, device="cuda")


def stream_waits():
    lent()
    later = torch.empty(16, device="cuda")
    main.wait_stream(side)
    later.fill_(1)


def host_waits():
    lent()
    side.synchronize()
    torch.ones(16, device="cuda")


def cache_emptied():
    lent()
    torch.cuda.empty_cache()
    torch.ones(16, device="cuda")


def moved_by_data_parallel():
    batch = torch.ones(2, 4, requires_grad=True)
    torch.nn.DataParallel(torch.nn.Identity())(batch).sum().backward()
    assert torch.equal(batch.grad, torch.ones(2, 4))


def too_large_to_fit():
    lent()
    torch.ones(1000, device="cuda")


def in_another_pool():
    lent()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.ones(16, device="cuda")


main, side = torch.cuda.current_stream(), torch.cuda.Stream()
for case in (made_in_a_side_stream, replaced_in_a_loop, filled_by_another_stream):
    case()
    torch.cuda.synchronize()
for case in (
    recorded,
    stream_waits,
    host_waits,
    cache_emptied,
    moved_by_data_parallel,
    too_large_to_fit,
    in_another_pool,
):
    case()
    torch.cuda.synchronize()
