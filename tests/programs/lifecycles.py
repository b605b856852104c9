"""Programs that start and end in awkward ways: lifecycles.py NAME [ARGUMENT...].

They use only the driver, so they run on a GPU and on the fake driver alike.
"""

import ctypes as c
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time

FRAMES = 20
NOBODY = 65534


class Camera:
    def __init__(self):
        self.cuda, self.size = c.CDLL("libcuda.so.1"), c.c_size_t(16384)
        context, self.device, self.host = c.c_void_p(), c.c_uint64(), c.c_void_p()
        self.cuda.cuInit(0)
        self.cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0)
        self.cuda.cuCtxSetCurrent(context)
        self.cuda.cuMemAlloc_v2(c.byref(self.device), self.size)
        self.cuda.cuMemHostAlloc(c.byref(self.host), self.size, 0)

    def run(self, frames=FRAMES, is_racy=False, copies=1):
        for _ in range(frames):
            for _ in range(copies):
                self.cuda.cuMemcpyDtoHAsync_v2(self.host, self.device, self.size, None)  # by
            if is_racy:
                c.string_at(self.host.value + 8192, 4)  # early
            self.cuda.cuStreamSynchronize(None)  # sync
            time.sleep(0.005)
        return self


def correct():
    Camera().run()


def long():
    Camera().run(10 * FRAMES)


def racy():
    Camera().run(is_racy=True)


def endless(name="ready", copies=1):
    """Once it runs, the file of that name has its pid. SIGINT ends it in good order."""
    stops = []
    signal.signal(signal.SIGINT, lambda *_: stops.append(True))
    camera = Camera().run()
    with open(name + ".new", "w") as file:
        file.write(str(os.getpid()))
    os.rename(name + ".new", name)
    while not stops and os.path.exists(name):
        camera.run(1, copies=int(copies))


def daemon():
    c.CDLL(None).daemon(1, 1)
    time.sleep(0.2)
    racy()


def drop_root():
    camera = Camera().run()
    os.setuid(NOBODY)
    camera.run(is_racy=True)


def workers(method):
    context = multiprocessing.get_context(method)
    started = [context.Process(target=correct) for _ in range(2)]
    for worker in started:
        worker.start()
    for worker in started:
        worker.join()
    sys.exit(any(worker.exitcode for worker in started))


def leave(function):
    correct()
    getattr(c.CDLL(None), function)(0)


def launcher():
    """As `ros2 launch` does, it starts nodes in sessions of their own and passes SIGINT on."""
    command = [sys.executable, __file__, "endless"]
    signal.signal(signal.SIGINT, lambda *_: [node.send_signal(signal.SIGINT) for node in nodes])
    nodes = [subprocess.Popen(command + [name], start_new_session=True) for name in "ab"]
    for node in nodes:
        node.wait()


def no_room():
    camera = Camera().run()
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    camera.run()
    print("ran to its end")


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
