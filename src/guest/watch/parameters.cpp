#include "guest/watch/parameters.hpp"

#include <cstring>

#include "guest/watch/kernel_traits.hpp"

namespace jx {
namespace {

void add_parameter(std::string_view bytes, std::uint16_t number, Operation& kernel) {
  ParameterWord word{0, number != ParameterWord::kInBlock && bytes.size() == sizeof(Address),
                     number, 0, static_cast<std::uint16_t>(bytes.size())};
  const auto add_scalar = [&](std::uint64_t value, std::size_t at) {
    if (value != 0) kernel.scalars.add(value, std::uint64_t{number} << 16U | at);
  };
  std::size_t at = 0;
  for (; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
    std::memcpy(&word.value, &bytes[at], sizeof(Address));
    word.offset = static_cast<std::uint16_t>(at);
    may_be_address(word.value) ? kernel.words.push_back(word) : add_scalar(word.value, at);
  }
  std::uint64_t rest = 0;
  for (std::size_t i = bytes.size(); i-- > at;)
    rest = rest << 8U | static_cast<std::uint8_t>(bytes[i]);
  add_scalar(rest, at);
}

}  // namespace

void unpack(const Operation& packed, Operation& kernel) {
  const PackedLaunch& launch = packed.packed;
  kernel.name = packed.name;
  kernel.kernel = packed.kernel;
  kernel.words.clear();
  kernel.scalars = {};
  for (const unsigned extent : launch.extents)
    kernel.scalars.hash = hash_with(kernel.scalars.hash, extent);
  kernel.scalars.grid_rows = launch.extents[1];
  std::string_view rest = launch.parameters;
  if (launch.is_block) return add_parameter(rest, ParameterWord::kInBlock, kernel);
  for (std::uint16_t number = 0; !rest.empty(); ++number) {
    const std::string_view parameter = rest.substr(0, kernel.kernel->sizes->at(number));
    add_parameter(parameter, number, kernel);
    rest.remove_prefix(parameter.size());
  }
}

}  // namespace jx
