// What the test programs' kernels do, done on the CPU.

#include <cstdlib>
#include <cstring>
#include <thread>

#include "fake_cuda/engine.hpp"

namespace fake {
namespace {

template <class T>
T argument(const Arguments& arguments, std::size_t index) {
  T value;
  std::memcpy(&value, arguments.at(index).data(), arguments[index].size());
  return value;
}

bool take_time(const Arguments& arguments) {
  static const int times = std::getenv("FAKE_SLOW") != nullptr ? 10 : 1;
  std::this_thread::sleep_for(times * std::chrono::microseconds(argument<int>(arguments, 0)));
  return true;
}

bool scribble(const Arguments& arguments) {
  return argument<char*>(arguments, 0) != nullptr;
}

bool convert(const Arguments& arguments) {
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  std::vector<int> values(argument<unsigned>(arguments, 2));
  if (const int* input = argument<const int*>(arguments, 1))
    gpu_read(values.data(), input, values.size() * sizeof(int));
  const int added = argument<int>(arguments, 3);
  for (int *value = values.data(), *end = value + values.size(); value != end; ++value)
    *value += added;
  gpu_write(argument<int*>(arguments, 0), values.data(), values.size() * sizeof(int));
  return true;
}

bool increment(const Arguments& arguments) {
  int value = 0;
  gpu_read(&value, argument<int*>(arguments, 0), sizeof value);
  ++value;
  gpu_write(argument<int*>(arguments, 0), &value, sizeof value);
  return true;
}

}  // namespace

Kernel* kernel_named(const std::string& symbol) {
  const std::vector<Kernel> kernels = {
      {"network", {4}, take_time},           {"bystander", {4}, take_time},
      {"late_loaded", {4}, take_time, true}, {"scribbler", {8}, scribble},
      {"convert", {8, 8, 4, 4}, convert},    {"increment", {8}, increment}};
  for (const Kernel& kernel : kernels) {
    if (symbol.find(kernel.name) != std::string::npos)
      return new Kernel{symbol, kernel.parameter_sizes, kernel.run, kernel.waits_to_load};
  }
  return nullptr;
}

}  // namespace fake
