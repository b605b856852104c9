"""Loops in PyTorch, for accuracy.py."""

from typing import Any, Set

import numpy as np
import torch
from torch import nn
from torch_changes import Upload, captured, downloader
from turns import Frames, passes, take_turns


def convolutions(width: int, layers: int, classes: int) -> Any:
    widths = [3] + [width] * layers + [classes]
    net = nn.Sequential(*(nn.Conv2d(a, b, 3, padding=1) for a, b in zip(widths, widths[1:])))
    return net.cuda().eval()


def classify(changes: Set[str]) -> Frames:
    """ResNet-18 on one small image, which launches bound."""
    import torchvision

    net = torchvision.models.resnet18().cuda().eval()
    upload, download = Upload((1, 3, 224, 224), torch.float32, changes), downloader(changes)
    infer = captured(lambda: net(upload.on_gpu), changes)
    while True:
        upload()
        scores = download(infer())
        scores.argmax()
        yield


def segment(changes: Set[str]) -> Frames:
    """NumPy prepares a frame, and the mask comes back as argmax made it."""
    net = convolutions(64, 4, 8)
    camera = np.random.default_rng(0).integers(0, 255, (1, 3, 768, 1024), np.uint8)
    upload, download = Upload(camera.shape, torch.float32, changes), downloader(changes)

    def mask_of_frame() -> Any:
        for _ in range(passes(changes)):
            mask = net(upload.on_gpu).argmax(1)
        return mask.byte() if "narrower-result" in changes else mask

    infer = captured(mask_of_frame, changes)
    while True:
        if "faster-line" not in changes:
            np.divide(camera, 255.0, out=upload.array, casting="unsafe")
        upload()
        mask = download(infer())
        mask.max()
        yield


torch.set_grad_enabled(False)
torch.set_num_threads(1)
take_turns({"classify": classify, "segment": segment}, torch.cuda.synchronize)
