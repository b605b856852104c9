// Kernels whose parameters a test reads back from the cubin.

struct Frame {
  int* planes[3];
  short pitch;
};

extern "C" __global__ void none() {}

extern "C" __global__ void mixed(char flag, int* output, Frame frame, float scale) {
  *output = flag + frame.pitch + static_cast<int>(scale);
}
