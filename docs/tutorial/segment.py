import sys

import cv2
import numpy as np
import torch
import torchvision

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
COLOURS = np.random.default_rng(0).integers(0, 255, (21, 3), dtype=np.uint8)

net = torchvision.models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)
net = net.cuda().eval()
video = cv2.VideoCapture(sys.argv[1])

with torch.no_grad():
    while True:
        ok, frame = video.read()
        if not ok:
            break
        rgb = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
        x = (rgb / 255 - MEAN) / STD
        x = torch.from_numpy(x).permute(2, 0, 1)[None].float()
        logits = net(x.cuda())["out"]
        scores = logits[0].cpu().numpy()
        mask = scores.argmax(0)
        colours = COLOURS[mask]
        shown = cv2.addWeighted(frame, 0.5, colours, 0.5, 0)
