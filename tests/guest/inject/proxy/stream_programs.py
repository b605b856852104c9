"""Seeded programs of streams and events on the fake driver: stream_programs.py KIND [ANSWERS].

Each kind prints, as JSON, what an event of the tool's own must not change.
"""

import ctypes as c
import json
import random
import sys
import threading
import time

cuda, libc = c.CDLL("libcuda.so.1"), c.CDLL(None)
cuda.cuInit(0)


def made(function, *arguments):
    handle = c.c_void_p()
    assert function(c.byref(handle), *arguments) == 0
    return handle


KERNEL = made(cuda.cuModuleGetFunction, None, b"increment")
DEVICE = made(cuda.cuMemAlloc_v2, c.c_size_t(4096))
PINNED = made(cuda.cuMemHostAlloc, c.c_size_t(4096), 2)
MANAGED = made(cuda.cuMemAllocManaged, c.c_size_t(4096), 1)
PAGEABLE = c.create_string_buffer(4)
# The legacy stream, the thread's own, two that block and one that does not.
STREAMS = [None, c.c_void_p(2)] + [made(cuda.cuStreamCreate, flags) for flags in (0, 0, 1)]
EVENTS = [made(cuda.cuEventCreate, 0) for _ in range(2)]


def launch(stream, data=DEVICE):
    cuda.cuLaunchKernel(KERNEL, *[1] * 6, 0, stream, (c.c_void_p * 1)(c.addressof(data)), None)


def poll(query, handle):
    while query(handle):
        pass


ENQUEUES = [
    lambda stream, event: launch(stream),
    lambda stream, event: [launch(stream) for _ in range(3)],
    lambda stream, event: launch(stream, PINNED),
    lambda stream, event: cuda.cuMemcpyDtoHAsync_v2(PINNED, DEVICE, c.c_size_t(4), stream),
    lambda stream, event: cuda.cuEventRecord(event, stream),
    lambda stream, event: cuda.cuStreamWaitEvent(stream, event, 0),
]
WAITS = [
    lambda stream, event: cuda.cuStreamSynchronize(stream),
    lambda stream, event: cuda.cuEventSynchronize(event),
    lambda stream, event: poll(cuda.cuStreamQuery, stream),
    lambda stream, event: poll(cuda.cuEventQuery, event),
    lambda stream, event: cuda.cuMemcpyDtoHAsync_v2(PAGEABLE, DEVICE, c.c_size_t(4), stream),
    lambda stream, event: cuda.cuMemcpyDtoH_v2(PINNED, DEVICE, c.c_size_t(4)),
]


def cpu_may_touch_managed():
    with open("/proc/self/maps") as maps:
        for line in maps:
            begin, end = (int(address, 16) for address in line.split()[0].split("-"))
            if begin <= MANAGED.value < end:
                return line.split()[1].startswith("rw")


def managed(seed):
    """After each step, whether the CPU may touch managed memory."""
    chance, answers = random.Random(seed), []
    streams = chance.sample(STREAMS, chance.randint(1, 2))
    for _ in range(12):
        chance.choice(ENQUEUES + WAITS)(chance.choice(streams), chance.choice(EVENTS))
        # The longer sleep is time enough for the tool to read its events.
        time.sleep(0.25 if chance.random() < 0.003 else 0)
        answers.append(cpu_may_touch_managed())
    cuda.cuCtxSynchronize()
    return answers


def held(seed):
    """Which streams and events end while one stream is held up. Given answers, waits for those."""
    chance, gate, timed_out = random.Random(seed), threading.Event(), []
    hold = c.CFUNCTYPE(None, c.c_void_p)(lambda _: gate.wait(20) or timed_out.append(True))
    hold_at = chance.randrange(8)
    for step in range(8):
        if step == hold_at:
            cuda.cuLaunchHostFunc(chance.choice(STREAMS), hold, None)
        chance.choice(ENQUEUES)(chance.choice(STREAMS), chance.choice(EVENTS))
    ends = [(cuda.cuStreamQuery, cuda.cuStreamSynchronize, stream) for stream in STREAMS]
    ends += [(cuda.cuEventQuery, cuda.cuEventSynchronize, event) for event in EVENTS]
    if len(sys.argv) > 2:
        expected = json.loads(sys.argv[2])[seed]
        answers = [free and wait(handle) == 0 for (_, wait, handle), free in zip(ends, expected)]
    else:
        time.sleep(0.005)
        answers = [query(handle) == 0 for query, _, handle in ends]
    assert not timed_out, "a wait was added, with seed {}".format(seed)
    gate.set()
    cuda.cuCtxSynchronize()
    return answers


def captured(seed):
    """The number of nodes in a graph that is captured among other work."""
    chance, graph, count = random.Random(seed), c.c_void_p(), c.c_size_t()
    stream = chance.choice(STREAMS[2:])
    for step in range(12):
        if step == 4:
            cuda.cuStreamBeginCapture_v2(stream, 0)
        chance.choice(ENQUEUES[:4])(chance.choice([stream, stream, *STREAMS[2:]]), None)
    cuda.cuStreamEndCapture(stream, c.byref(graph))
    cuda.cuGraphGetNodes(graph, None, c.byref(count))
    cuda.cuCtxSynchronize()
    return [count.value]


print(json.dumps([globals()[sys.argv[1]](seed) for seed in range(150)]))
