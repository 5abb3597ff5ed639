# What is not watched is named in the report.
import torch

x = torch.ones(4, device="cuda")
host = x.to("cpu", non_blocking=True)
for batch in torch.utils.data.DataLoader(host, batch_size=4, num_workers=1):
    print(batch.sum().item())
torch.cuda.current_stream().query()
print(host.sum().item())
