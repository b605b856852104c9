// Kernels whose machine code a test reads back from a fat binary.

struct Job {
  int count;
  const float* input;
  float* unused;
  float* output;
};

struct Slots {
  float* slots[4];
};

extern "C" __global__ void plain(int offset, Job job) {
  if (static_cast<int>(threadIdx.x) < job.count)
    job.output[threadIdx.x + offset] = job.input[threadIdx.x];
}

extern "C" __global__ void by_index(Slots all, int slot) {
  all.slots[slot][threadIdx.x] = 1;
}

extern "C" __global__ void by_choice(Job job) {
  (job.count > 0 ? job.unused : job.output)[threadIdx.x] = 1;
}

extern "C" __global__ void adds(int* total) {
  atomicAdd(total, 1);
}

extern "C" __global__ void adds_floats(float* total) {
  atomicAdd(total + threadIdx.x, 1.0F);
}

extern "C" __global__ void takes_ticket(float* next, float* ticket) {
  *ticket = atomicAdd(next, 1.0F);
}

extern "C" __global__ void swaps(int* lock, int* was) {
  *was = atomicCAS(lock, 0, 1);
}

extern "C" __global__ void adds_in_block(int* total) {
  __shared__ int sum;
  sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);
  __syncthreads();
  *total = sum;
}

extern "C" __global__ void polls(const volatile int* flag) {
  for (int tries = 0; tries < 1000 && *flag == 0; ++tries) {
  }
}

extern "C" __global__ void reads_constants(const float* __restrict__ input, float* output) {
  output[threadIdx.x] = __ldg(input + threadIdx.x);
}
