#include "guest/inject/check/parameter_probe.hpp"

#include <fcntl.h>

#include <array>
#include <atomic>
#include <cstring>
#include <random>

namespace jx::inject {
namespace {

constexpr std::size_t kMostParameters = 4096;
constexpr std::size_t kMostBytes = 32768;

/// Reads memory that may not be there. The node's list does not say where it ends, so the entry
/// after its last is anything.
class CarefulReader {
 public:
  CarefulReader() : is_open_(::pipe2(ends_.data(), O_CLOEXEC) == 0) {}
  ~CarefulReader() {
    for (const int end : ends_) ::close(end);
  }
  CarefulReader(const CarefulReader&) = delete;
  CarefulReader& operator=(const CarefulReader&) = delete;

  template <class Value>
  std::optional<Value> at(Address address) const {
    Value value{};
    const ssize_t count = is_open_ ? ::write(ends_[1], pointer_to(address), sizeof value) : -1;
    if (count <= 0 || ::read(ends_[0], &value, sizeof value) != sizeof value) return std::nullopt;
    return value;
  }

 private:
  std::array<int, 2> ends_ = {-1, -1};
  bool is_open_;
};

/// Each probe has other bytes, so that what the heap has kept of an earlier one matches nothing.
std::vector<std::uint32_t> random_words() {
  static std::atomic<unsigned> probes{0};
  std::mt19937 random(++probes);
  std::vector<std::uint32_t> words(kMostParameters + kMostBytes / 4);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
  return words;
}

std::optional<ParameterSizes> sizes_copied(const KernelNode& node,
                                           const std::vector<void*>& given) {
  if (node.parameters == nullptr)
    return node.extra == nullptr ? std::make_optional<ParameterSizes>() : std::nullopt;
  const CarefulReader reader;
  ParameterSizes sizes;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Address copy = reader.at<Address>(address_of(node.parameters + i)).value_or(0);
    if (copy == address_of(given[i])) return std::nullopt;
    if (reader.at<char>(copy) != *static_cast<const char*>(given[i])) break;
    const auto* words = static_cast<const std::uint32_t*>(given[i]);
    std::uint32_t size = 0;
    while (size < kMostBytes && reader.at<std::uint32_t>(copy + size) == words[size / 4]) size += 4;
    sizes.push_back(size);
  }
  if (sizes.empty()) return std::nullopt;
  // One byte can match by chance, and four cannot.
  while (!sizes.empty() && sizes.back() == 0) sizes.pop_back();
  return sizes;
}

}  // namespace

std::optional<ParameterSizes> sizes_by_probe(CUfunction function) {
  const Driver& cuda = driver();
  CUgraph graph = nullptr;
  if (cuda.create_graph == nullptr || cuda.create_graph(&graph, 0) != CUDA_SUCCESS)
    return std::nullopt;
  // Each parameter starts before the last, so that two neighbours' copies do not read as one.
  std::vector<std::uint32_t> words = random_words();
  std::vector<void*> given;
  for (std::size_t i = kMostParameters; i-- > 0;) given.push_back(&words[i]);
  std::optional<ParameterSizes> sizes;
  // A kernel may insist on the size of its blocks.
  for (unsigned threads = 1; threads <= 1024; threads = threads / 32 * 32 + 32) {
    KernelNode wanted{function, {1, 1, 1, threads, 1, 1, 0}, given.data()};
    CUgraphNode node = nullptr;
    if (cuda.add_kernel_node(&node, graph, nullptr, 0, &wanted) != CUDA_SUCCESS) {
      // From CUDA 12 a launch may be given a library's kernel, which a node takes in another field.
      std::swap(wanted.function, wanted.kernel);
      if (cuda.add_kernel_node(&node, graph, nullptr, 0, &wanted) != CUDA_SUCCESS) continue;
    }
    if (const auto kept = ask(cuda.kernel_node, node)) sizes = sizes_copied(*kept, given);
    break;
  }
  cuda.destroy_graph(graph);
  return sizes;
}

}  // namespace jx::inject
