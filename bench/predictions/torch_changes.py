"""The changes that `trace` suggests, made by hand in PyTorch."""

from typing import Any, Callable, List, Set, Tuple

import torch


class Upload:
    """Fill `array`, and then call this."""

    def __init__(self, shape: Tuple[int, ...], dtype: Any, changes: Set[str]) -> None:
        self.overlaps = "overlap" in changes
        pinned = self.overlaps or "pin-upload" in changes
        self.hosts = [
            torch.ones(shape, dtype=dtype, pin_memory=pinned) for _ in range(1 + self.overlaps)
        ]
        self.array = self.hosts[0].numpy()
        self.on_gpu = self.hosts[0].cuda()

    def __call__(self) -> None:
        self.on_gpu.copy_(self.hosts[0], non_blocking=self.overlaps)
        self.hosts.reverse()
        self.array = self.hosts[0].numpy()


def downloader(changes: Set[str]) -> Callable[[Any], Any]:
    slots: List[Tuple[Any, Any]] = []

    def pageable(result: Any) -> Any:
        return result.cpu().numpy()

    def pinned(result: Any) -> Any:
        while len(slots) < 2:
            host = torch.zeros(result.shape, dtype=result.dtype, pin_memory=True)
            slots.append((host, torch.cuda.Event()))
        host, done = slots[0]
        if "overlap" not in changes:
            return host.copy_(result).numpy()
        host.copy_(result, non_blocking=True)
        done.record()
        slots.reverse()
        host, done = slots[0]
        done.synchronize()
        return host.numpy()

    return pinned if changes & {"overlap", "pin-download"} else pageable


def captured(work: Callable[[], Any], changes: Set[str]) -> Callable[[], Any]:
    if "graph" not in changes:
        return work
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()

    def replay() -> Any:
        graph.replay()
        return result

    return replay
