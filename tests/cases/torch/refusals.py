import sys

import torch

if sys.argv[1] == "sparse":
    torch.eye(3).to_sparse().cuda()
if sys.argv[1] == "storage":
    torch.ones(3, device="cuda").untyped_storage().resize_(0)
