"""Races between streams in CuPy, each with its fix: streams_cupy.py [fixed] NAME....

A race runs once, on two lines that are marked with its name.
"""

import sys

import cupy

FIXED = sys.argv[1] == "fixed"
COUNT = 1 << 20
SCALE = cupy.RawKernel(
    """extern "C" __global__ void scale(float* out, const float* in, int count) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < count) out[i] = 2 * in[i];
    }""",
    "scale",
)


def filled(value):
    array = cupy.full(COUNT, value, cupy.float32)
    cupy.cuda.Device().synchronize()
    return array


def wait_if_fixed(later, earlier):
    if FIXED:
        later.wait_event(earlier.record())


def expect(array, value):
    cupy.cuda.Device().synchronize()
    assert not FIXED or bool((array == value).all())


def elementwise(first, second):
    values = filled(1)
    with first:
        values += 2  # elementwise by
    wait_if_fixed(second, first)
    with second:
        result = values * 2  # elementwise
    expect(result, 6)


def reduction(first, second):
    values = filled(1)
    with first:
        values *= 2  # reduction by
    wait_if_fixed(second, first)
    with second:
        largest = values.reshape(1024, -1).max(axis=0)  # reduction
    expect(largest, 2)


def raw_kernel(first, second):
    values, result = filled(0), filled(0)
    with first:
        values.fill(4)  # raw-kernel by
    wait_if_fixed(second, first)
    with second:
        SCALE((COUNT // 256,), (256,), (result, values, cupy.int32(COUNT)))  # raw-kernel
    expect(result, 8)


def null_stream_get(first, second):
    values = filled(1)
    with first:
        values += 1  # null-stream-get by
    wait_if_fixed(cupy.cuda.Stream.null, first)
    on_cpu = values.get()  # null-stream-get
    expect(on_cpu, 2)


def pool_reuse(first, second):
    frame = filled(1)
    with second:
        result = frame + 1  # pool-reuse by
    wait_if_fixed(cupy.cuda.Stream.null, second)
    del frame
    cupy.full(COUNT, 7, cupy.float32)  # pool-reuse
    expect(result, 2)


for name in sys.argv[1 + FIXED :]:
    cupy.get_default_memory_pool().free_all_blocks()
    globals()[name.replace("-", "_")](*(cupy.cuda.Stream(non_blocking=True) for _ in range(2)))
print("ran to its end")
