# A copy that does not block goes on using pinned memory. Each function before `awaited` lacks one wait.
import cupyx
import torch
import triton
import triton.language as tl


@triton.jit
def double(values):
    at = values + tl.arange(0, 16)
    tl.store(at, 2 * tl.load(at))


def read_too_early(x):
    host = x.to("cpu", non_blocking=True)
    host.sum()


def read_by_worker_threads(x):
    host = x.repeat(1 << 16).to("cpu", torch.float64, True)
    host.exp()


def refilled_too_early(x):
    staging = torch.ones(16).pin_memory()
    x.copy_(staging, non_blocking=True)
    staging.numpy()[3] = 2


def kernel_not_awaited(x):
    values = torch.ones(16, pin_memory=True)
    double[(1,)](values)
    values[5].item()


def sent_on_in_another_stream(x):
    host = x.to("cpu", non_blocking=True)
    with torch.cuda.stream(torch.cuda.Stream()):
        host.cuda(non_blocking=True)


def gathered_by_the_host(x):
    host = x.to("cpu", non_blocking=True)
    host[::2].cuda()


def in_every_round(x):
    sum([x.sum().to("cpu", non_blocking=True) for _ in range(50)])


def registered(x):
    host, runtime = torch.zeros(1 << 16), torch.cuda.cudart()
    torch.cuda.check_error(runtime.cudaHostRegister(host.data_ptr(), host.nbytes, 0))
    host.copy_(x.repeat(1 << 12), non_blocking=True)
    host[30000].item()
    torch.cuda.check_error(runtime.cudaHostUnregister(host.data_ptr()))


def awaited(x):
    host = x.to("cpu", non_blocking=True)
    torch.cuda.synchronize()
    print(host.is_pinned(), host.sum().item())


def there_and_back(x):
    print(x.to("cpu", non_blocking=True).cuda(non_blocking=True).sum().item())


def halves(x):
    host = x.new_empty(16, device="cpu", pin_memory=True)
    host[:8].copy_(x[:8], non_blocking=True)
    first = torch.cuda.current_stream().record_event()
    host[8:].copy_(x[8:], non_blocking=True)
    first.synchronize()
    print(host[:8].sum().item())


def only_read_meanwhile(x):
    staging = torch.full((16,), 3.0, pin_memory=True)
    x.copy_(staging, non_blocking=True)
    print(staging.sum().item())


def ordinary_memory(x):
    host = torch.zeros(16)
    x.copy_(host, non_blocking=True)
    host += 1
    print(host.copy_(x + 2, non_blocking=True).sum().item())


def with_gaps(x):
    host = torch.zeros(32, pin_memory=True)
    host[::2].copy_(x, non_blocking=True)
    print(host.sum().item())


def copied_between_launches(x):
    host = torch.zeros(16, pin_memory=True)
    double[(1,)](host)
    host.copy_(x, non_blocking=True)
    double[(1,)](host)
    torch.cuda.synchronize()
    print(host.sum().item())


def pinned_by_cupy(x):
    host = torch.from_numpy(cupyx.zeros_pinned(16, "f"))
    host.copy_(x, non_blocking=True)
    print(host.is_pinned(), host.cuda().sum().item())


def with_a_gradient(x):
    weights = torch.ones(16, pin_memory=True, requires_grad=True)
    (weights.cuda(non_blocking=True) * x).to("cpu", non_blocking=True).cuda().sum().backward()
    print(weights.is_pinned(), weights.grad.sum().item())


def loaded(x):
    batches = torch.utils.data.DataLoader(torch.arange(64.0), batch_size=16, pin_memory=True)
    print(sum(batch.cuda(non_blocking=True).sum() for batch in batches).item())


for case in [value for value in globals().values() if type(value) is type(loaded)]:
    case(torch.ones(16, device="cuda"))
    torch.cuda.synchronize()
