#include "commands/trace/source_lookup.hpp"

#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/program.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// In a stripped file addr2line names the nearest exported function, which is mostly another one.
bool has_symbol_table(const std::string& module) {
  const Descriptor file(::open(module.c_str(), O_RDONLY | O_CLOEXEC));
  Elf64_Ehdr header{};
  if (::pread(file.get(), &header, sizeof header, 0) != sizeof header) return false;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section{};
    const auto offset = static_cast<off_t>(header.e_shoff + i * sizeof section);
    if (::pread(file.get(), &section, sizeof section, offset) != sizeof section) return false;
    if (section.sh_type == SHT_SYMTAB) return true;
  }
  return false;
}

/// `location` is "FILE:LINE", perhaps with a remark after it, and with '?' for what is unknown.
SourcePlace place_from(const std::string& function, const std::string& location, bool trust_name) {
  SourcePlace place;
  const std::size_t colon = location.rfind(':');
  if (colon != std::string::npos) {
    place.line =
        static_cast<std::uint32_t>(std::strtoul(location.c_str() + colon + 1, nullptr, 10));
  }
  if (place.line != 0) place.file = location.substr(0, colon);
  if (function != "??" && (trust_name || place.line != 0)) place.function = function;
  return place;
}

std::string demangled(const std::string& symbol) {
  char* plain = starts_with(symbol, "_Z")
                    ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                    : nullptr;
  std::string name = plain != nullptr ? plain : symbol;
  std::free(plain);
  return name;
}

}  // namespace

std::map<std::uint64_t, std::vector<SourcePlace>> look_up_addresses(
    const std::string& module, const std::vector<std::uint64_t>& addresses) {
  constexpr std::size_t kAddressesAtOnce = 4000;
  const bool has_symbols = has_symbol_table(module);
  std::map<std::uint64_t, std::vector<SourcePlace>> places;
  for (std::size_t first = 0; first < addresses.size(); first += kAddressesAtOnce) {
    std::vector<std::string> command = {"addr2line", "--addresses", "--functions", "--inlines",
                                        "--exe=" + module};
    for (std::size_t i = first; i < std::min(first + kAddressesAtOnce, addresses.size()); ++i) {
      command.push_back(strf("{:#x}", addresses[i]));
    }
    const std::vector<std::string> lines = split(output_of(command).value_or(""), '\n');
    std::uint64_t address = 0;
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
      if (starts_with(lines[i], "0x")) {
        address = std::strtoull(lines[i].c_str(), nullptr, 16);
      } else {
        places[address].push_back(place_from(lines[i], lines[i + 1], has_symbols));
        ++i;
      }
    }
  }
  return places;
}

std::string short_name(const std::string& symbol) {
  constexpr std::size_t kLongest = 60;
  std::string full = demangled(symbol);
  for (const std::string_view noise : {"(anonymous namespace)::", "at::native::"}) {
    for (std::size_t at = 0; (at = full.find(noise)) != std::string::npos;)
      full.erase(at, noise.size());
  }
  std::string name;
  int depth = 0;
  for (const char c : full) {
    if (c == '<' || c == '(' || c == '{') ++depth;
    if (depth == 0) name += c;
    if ((c == '>' || c == ')' || c == '}') && depth > 0) --depth;
  }
  if (ends_with(name, " const")) name.resize(name.size() - 6);
  name = split(trim(name), ' ').back();
  if (name.empty()) name = full;
  return name.size() > kLongest ? name.substr(0, kLongest - 3) + "..." : name;
}

}  // namespace jx
