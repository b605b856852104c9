"""Small PyTorch programs with one cause planted in each: planted_torch.py NAME [control]."""

import sys
import time

import torch

NAME = sys.argv[1]
PLANTED = len(sys.argv) == 2


def segment():
    """The forum thread's loop. It prints what a CPU timer says of its copy, in microseconds."""
    import torchvision

    model = torchvision.models.segmentation.fcn_resnet50(
        weights=None, weights_backbone=None, num_classes=19
    )
    model = model.cuda().eval()
    frame = torch.rand(1, 3, 1024, 2048).cuda()
    times = []
    for _ in range(16):
        logits = model.classifier(model.backbone(frame)["out"])
        mask = torch.nn.functional.interpolate(
            logits, size=frame.shape[-2:], mode="bilinear", align_corners=True
        )
        mask = torch.argmax(mask, dim=1).squeeze(0).type(torch.uint8)
        if not PLANTED:
            torch.cuda.synchronize()
        start = time.perf_counter()
        mask = mask.cpu()  # wait-billed-to-copy
        times.append(time.perf_counter() - start)
        mask = mask.numpy()
    print(1e6 * sum(times[2:]) / len(times[2:]))


def small_copies():
    scores = torch.rand(100, device="cuda")
    for _ in range(14):
        scores = scores * 0.5
        if PLANTED:
            [scores[i].item() for i in range(100)]  # many-small-copies
        else:
            scores.tolist()


def allocation():
    for _ in range(20):
        torch.ones(2**26, device="cuda").mul_(2)
        if PLANTED:
            torch.cuda.empty_cache()  # allocation-in-loop
        torch.cuda.current_stream().synchronize()


with torch.no_grad():
    {
        "wait-billed-to-copy": segment,
        "many-small-copies": small_copies,
        "allocation-in-loop": allocation,
    }[NAME]()
