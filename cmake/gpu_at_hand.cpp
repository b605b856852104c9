// Prints each GPU's compute capability, as "87;". It needs the driver and no toolkit.
#include <dlfcn.h>

#include <cstdio>

int main() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return 0;
  auto* initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto* attribute =
      reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  if (initialise == nullptr || attribute == nullptr || initialise(0) != 0) return 0;
  constexpr int kMajor = 75;  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
  int major = 0;
  int minor = 0;
  for (int device = 0;
       attribute(&major, kMajor, device) == 0 && attribute(&minor, kMajor + 1, device) == 0;
       ++device) {
    std::printf("%d%d;", major, minor);
  }
}
