"""PyTorch loops: frames_torch.py NAME [control]. Those named timed-* time their own lines."""

import queue
import sys
import threading
import time

import numpy as np
import torch
from stopwatch import Stopwatch

NAME, PLANTED = sys.argv[1], len(sys.argv) == 2
torch.set_grad_enabled(False)
torch.set_num_threads(1)
FRAME = np.random.default_rng(0).integers(0, 255, (512, 1024, 3), dtype=np.uint8)
CYCLES = 2500000
MEAN = np.array([0.485, 0.456, 0.406])


def convolutions(*sizes):
    layers = [torch.nn.Conv2d(a, b, 3, padding=1) for a, b in zip(sizes, sizes[1:])]
    return torch.nn.Sequential(*layers).cuda().eval()


def stopwatch():
    def record():
        event = torch.cuda.Event(enable_timing=True)
        event.record()
        return event

    return Stopwatch(
        record, lambda start, end: start.elapsed_time(end), lambda: torch.cuda._sleep(CYCLES)
    )


def prepare(frame):
    scaled = frame / 255 - MEAN
    return np.ascontiguousarray(scaled.transpose(2, 0, 1)[None], dtype=np.float32)


def timed_segment():
    net, watch = convolutions(3, 128, 128, 128, 128, 19), stopwatch()
    for _ in watch.frames(150):
        image = prepare(FRAME)
        watch.lap()
        image = torch.from_numpy(image).cuda()
        watch.lap()
        watch.launching()
        logits = net(image)
        watch.lap()
        mask = logits.argmax(1).cpu()
        watch.lap()
        np.bincount(np.sort(mask.numpy().ravel()))
        watch.lap()


def timed_ranges():
    matrix, watch = torch.rand(3072, 3072, device="cuda"), stopwatch()

    def infer(times):
        with torch.cuda.nvtx.range("infer {}".format(times)):
            return [matrix @ matrix for _ in range(times)][-1]

    for _ in watch.frames(250):
        watch.launching()
        infer(4)
        watch.lap()
        watch.launching()
        result = infer(2)
        watch.lap()
        sum(range(100000))
        watch.lap()
        result[0].cpu()
        watch.lap()
        time.sleep(0.002)
        watch.lap()


def timed_graph():
    net, watch = convolutions(3, 128, 128, 128, 19), stopwatch()
    image, graph = torch.rand(1, 3, 512, 1024, device="cuda"), torch.cuda.CUDAGraph()
    net(image)
    with torch.cuda.graph(graph):
        mask = net(image).argmax(1)
    for _ in watch.frames(400):
        watch.launching()
        graph.replay()
        watch.lap()
        on_host = mask.cpu()
        watch.lap()
        np.sort(on_host.numpy().ravel())
        watch.lap()


def decode(frames, count):
    for _ in range(count):
        if PLANTED:
            np.sort(FRAME.astype(np.float32).ravel())  # slow-stage
        else:
            time.sleep(0.015)
        frames.put(FRAME)


def timed_threads():
    matrix, watch, frames = torch.rand(3072, 3072, device="cuda"), stopwatch(), queue.Queue(2)
    threading.Thread(target=decode, args=(frames, 203)).start()
    for _ in watch.frames(200):
        frames.get()
        watch.lap()
        watch.launching()
        result = matrix @ matrix @ matrix
        watch.lap()
        torch.cuda.synchronize()
        watch.lap()
        result[0].cpu()
        watch.lap()


def timed_training():
    torch.set_grad_enabled(True)
    net, watch = convolutions(3, 128, 128, 19), stopwatch()
    image = torch.rand(4, 3, 512, 512, device="cuda")
    for _ in watch.frames(200):
        watch.launching()
        loss = net(image).square().mean()
        watch.lap()
        watch.launching()
        loss.backward()
        watch.lap()
        loss.item()
        watch.lap()


def slow_frames():
    torch.backends.cudnn.benchmark = PLANTED
    net = convolutions(3, 64, 128, 256, 256, 128, 32)
    for frame in range(300):
        width = 320 + frame // 5 if PLANTED and frame % 40 == 39 else 320
        logits = net(torch.rand(32, 3, 48, width, device="cuda"))  # slow-frames
        torch.cuda.synchronize()
        logits.mean(2).argmax(1).cpu()


def one_pass():
    matrix = torch.rand(4096, 4096, device="cuda")
    for _ in range(0 if PLANTED else 4):
        (matrix @ matrix @ matrix).sum().item()
    result = matrix @ matrix @ matrix @ matrix
    result[:16].cpu()  # one-pass


slow_stage = timed_threads
globals()[NAME.replace("-", "_")]()
