#!/usr/bin/env python3
"""Checks bench's mask against PyTorch's own interpolate and argmax, on a GPU.

The logits come from torchvision's LR-ASPP, with seeded weights, on the given photograph. They are
saved in each layout that bench reads. Needs torch, torchvision and Pillow.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Tuple

import numpy as np
import torch
import torchvision
from PIL import Image

SIZE = (2048, 1024)
NEAR_TIE = 1e-5  # of the largest logit


def network_logits(photograph: Path) -> torch.Tensor:
    torch.manual_seed(1)
    model = torchvision.models.segmentation.lraspp_mobilenet_v3_large(
        weights=None, weights_backbone=None, num_classes=19
    ).cuda()
    pixels = np.array(Image.open(photograph).convert("RGB").resize(SIZE))
    frame = torch.from_numpy(pixels).cuda().permute(2, 0, 1)[None] / 255
    with torch.no_grad():  # in training mode, so that batch norm keeps untrained features alive
        return model.classifier(model.backbone(frame))


def disagreement(logits: torch.Tensor, picture: Path) -> Tuple[int, int]:
    """How many pixels differ from PyTorch's mask, and how many of those are no near-tie."""
    scores = torch.nn.functional.interpolate(
        logits.float(), size=SIZE[::-1], mode="bilinear", align_corners=True
    )[0]
    best, expected = scores.amax(0), scores.argmax(0)
    rgb = torch.from_numpy(np.array(Image.open(picture))).cuda().long()
    colours = rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2]
    # Each colour stands for the class that PyTorch gives most of its pixels, and no two for one.
    labels = {int(c): int(expected[colours == c].mode().values) for c in colours.unique()}
    if len(set(labels.values())) != len(labels) or len(labels) < 2:
        sys.exit("the mask's colours do not stand for distinct classes")
    given = torch.zeros_like(expected)
    for colour, label in labels.items():
        given[colours == colour] = label
    shortfall = best - scores.gather(0, given[None])[0]
    return int((given != expected).sum()), int((shortfall > NEAR_TIE * scores.abs().max()).sum())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the jetson-xfer to check")
    parser.add_argument("photograph", type=Path)
    parser.add_argument("--keep", type=Path, help="leave the logits and masks in this folder")
    arguments = parser.parse_args()

    full = network_logits(arguments.photograph)
    layouts = [
        ("fp32-batch-c", full, full.contiguous().cpu().numpy()),
        ("fp16-fortran", full.half(), np.asfortranarray(full.half()[0].cpu().numpy())),
    ]
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, logits, array in layouts:
            saved = (arguments.keep or Path(scratch)) / (name + ".npy")
            np.save(saved, array)
            picture = saved.with_suffix(".png")
            command = [arguments.program.resolve(), "bench", "--runs=1", "--seconds=0.1"]
            command += ["--logits", saved, "--save-mask", picture]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            differ, wrong = disagreement(logits, picture)
            print(f"{name} {array.shape}: {differ} pixels differ, {wrong} of them no near-tie")
            failed |= wrong > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
