// One libFuzzer target for each reader, chosen by JX_FUZZ_READER. It first writes its seeds to the
// folder in JX_FUZZ_SEEDS, if that is set. scripts/fuzz runs it.

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/names.hpp"
#include "base/os/files.hpp"
#include "fuzz/readers.hpp"

namespace {

const jx::FuzzedReader* chosen_reader = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::vector<jx::FuzzedReader>& readers = jx::fuzzed_readers();
  std::vector<std::string> names;
  names.reserve(readers.size());
  for (const jx::FuzzedReader& reader : readers) names.push_back(reader.name);
  const char* name = std::getenv("JX_FUZZ_READER");
  chosen_reader = &readers[jx::match_name("JX_FUZZ_READER", name != nullptr ? name : "", names)];
  if (const char* folder = std::getenv("JX_FUZZ_SEEDS")) {
    int count = 0;
    for (const std::string& seed : chosen_reader->seeds()) {
      jx::write_output(jx::strf("{}/seed-{}", folder, ++count), seed);
    }
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  jx::Random random(seed);
  if (size == 0 || random.between(0, 3) < (data[0] == '{' ? 1 : 3)) {
    return LLVMFuzzerMutate(data, size, most);
  }
  const std::string file = jx::mutated({data, data + size}, random).substr(0, most);
  std::copy(file.begin(), file.end(), data);
  return file.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen_reader->read({reinterpret_cast<const char*>(data), size});
  } catch (const jx::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
