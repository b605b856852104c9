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


def detect(changes: Set[str]) -> Frames:
    """MobileNet, whose second half runs only if a score that the CPU reads is high enough."""
    import torchvision

    layers = torchvision.models.mobilenet_v2().features.cuda().eval()
    early, late = layers[:8], layers[8:]
    upload, download = Upload((1, 3, 320, 320), torch.float32, changes), downloader(changes)
    features = torch.zeros(1, 64, 20, 20, device="cuda")
    look = captured(lambda: features.copy_(early(upload.on_gpu)).abs().max(), changes)
    refine = captured(lambda: late(features).amax(1), changes)
    while True:
        upload()
        if look().item() < 0:
            continue
        heat = download(refine())
        heat.argmax()
        yield


def depth(changes: Set[str]) -> Frames:
    """A full-size float map comes back, and a sync that was put in for a timer is still there."""
    net = convolutions(64, 3, 1)
    upload, download = Upload((1, 3, 540, 960), torch.uint8, changes), downloader(changes)
    points = np.random.default_rng(0).random(200_000)

    def estimate() -> Any:
        for _ in range(passes(changes)):
            small = net(upload.on_gpu / 255)
        return small

    infer = captured(estimate, changes)
    while True:
        upload()
        small = infer()
        if "drop-sync" not in changes:
            torch.cuda.synchronize()
        if "faster-line" not in changes:
            np.sort(points)
        full = nn.functional.interpolate(small, scale_factor=2, mode="bilinear")
        if "narrower-result" in changes:
            full = (full.clamp(0, 1) * 255).byte()
        download(full).min()
        yield


def pose(changes: Set[str]) -> Frames:
    """Four cameras' heat maps and offsets come back one after the other, and NumPy ranks peaks."""
    import torchvision

    trunk = nn.Sequential(*list(torchvision.models.resnet18().children())[:-3]).cuda().eval()
    upload = Upload((4, 3, 544, 960), torch.uint8, changes)
    downloads = [downloader(changes), downloader(changes)]

    def maps_of_frame() -> Any:
        for _ in range(passes(changes)):
            maps = trunk(upload.on_gpu / 255)
        return maps[:, :17].sigmoid(), maps[:, 17:51].tanh()

    infer = captured(maps_of_frame, changes)
    while True:
        upload()
        heat, offsets = [download(maps) for download, maps in zip(downloads, infer())]
        if "faster-line" not in changes:
            heat.reshape(4 * 17, -1).argsort(kind="stable")
        offsets.max()
        yield


torch.set_grad_enabled(False)
torch.set_num_threads(1)
LOOPS = [classify, segment, detect, depth, pose]
take_turns({loop.__name__: loop for loop in LOOPS}, torch.cuda.synchronize)
