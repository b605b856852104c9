"""PyTorch programs with a race and its fix, or with none: corpus_torch.py [fixed] NAME...."""

import faulthandler
import sys

import torch

FIXED = sys.argv[1] == "fixed"
SHAPE = (1024, 2048)


def frames():
    for number in range(1, 5):
        torch.cuda._sleep(3000000)
        yield number, torch.full(SHAPE, float(number), device="cuda")
        torch.cuda.synchronize()


def sync_if_fixed():
    if FIXED:
        torch.cuda.current_stream().synchronize()


def download():
    for number, frame in frames():
        mask = frame.to("cpu", non_blocking=True)  # download by
        sync_if_fixed()
        mean = mask.mean()  # download
        assert mean == number or not FIXED


def upload():
    staging = torch.zeros(SHAPE).pin_memory()
    for number, frame in frames():
        frame.copy_(staging, non_blocking=True)  # upload by
        sync_if_fixed()
        staging.numpy()[:] = number  # upload


def side_stream():
    loss, side = torch.zeros(1).pin_memory(), torch.cuda.Stream()
    for number, frame in frames():
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            loss.copy_(frame[0, :1], non_blocking=True)  # side-stream by
        (side if FIXED else torch.cuda.current_stream()).synchronize()
        value = loss.item()  # side-stream
        assert value == number or not FIXED


def graph():
    source, mask = torch.zeros(SHAPE, device="cuda"), torch.zeros(SHAPE).pin_memory()
    replay = torch.cuda.CUDAGraph()
    with torch.cuda.graph(replay):
        mask.copy_(source * 2, non_blocking=True)
    for number, frame in frames():
        source.copy_(frame)
        replay.replay()  # graph by
        sync_if_fixed()
        corner = mask.numpy()[-1, -1]  # graph
        assert corner == 2 * number or not FIXED


def block_reuse():
    """The allocator hands a pinned block out again once an event says that its upload has ended."""
    blocks, totals = set(), []
    for number in range(200):
        staging = torch.full((256, 1024), float(number)).pin_memory()
        blocks.add(staging.data_ptr())
        torch.cuda._sleep(100000)
        totals.append(staging.cuda(non_blocking=True).mean())
    assert len(blocks) < 100
    assert torch.stack(totals).tolist() == list(range(200))


def training():
    torch.manual_seed(0)
    images = torch.rand(512, 3, 32, 32)
    data = torch.utils.data.TensorDataset(images, (images[:, 0].mean((1, 2)) > 0.5).long())
    loader = torch.utils.data.DataLoader(data, batch_size=32, num_workers=2, pin_memory=True)
    layers = [torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Flatten()]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(7200, 2)).cuda()
    optimiser = torch.optim.Adam(model.parameters(), 1e-4)
    epochs = []
    for _ in range(3):
        losses = []
        for batch, labels in loader:
            logits = model(batch.cuda(non_blocking=True))
            loss = torch.nn.functional.cross_entropy(logits, labels.cuda(non_blocking=True))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.detach())
        epochs.append(torch.stack(losses).mean().item())
    assert epochs[-1] < epochs[0]


faulthandler.enable()
for name in sys.argv[1 + FIXED :]:
    globals()[name.replace("-", "_")]()
print("ran to its end")
