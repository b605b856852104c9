"""Under torch.compile, a scalar is read while its download is in flight."""

import torch

torch._dynamo.config.capture_scalar_outputs = True


@torch.compile(fullgraph=True)
def best_class(scores):
    best = (scores @ scores)[0, :1].long().to("cpu", non_blocking=True)
    return best.item() + 1


for _ in range(3):
    best_class(torch.ones(2048, 2048, device="cuda"))  # compiled
    torch.cuda.synchronize()
