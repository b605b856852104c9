// A cubin is an ELF file with a section ".nv.info.NAME" for each function. That is a list of
// attributes, as `cuobjdump --dump-elf` shows: a byte for the format, a byte for the attribute, and
// two that hold either the value or the length of what follows.

#include "guest/watch/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace jx {
namespace {

constexpr std::uint8_t kFormatWithLength = 4;
constexpr std::uint8_t kParameterInfo = 0x17;   // EIATTR_KPARAM_INFO
constexpr std::uint8_t kParameterBytes = 0x19;  // EIATTR_CBANK_PARAM_SIZE

struct Attribute {
  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t value;
};

struct ParameterInfo {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t bits;

  std::uint32_t size() const { return bits >> 18U; }
};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t length) {
  return offset <= bytes.size() ? bytes.substr(offset, length) : std::string_view();
}

template <class Struct>
std::optional<Struct> struct_at(std::string_view bytes, std::uint64_t offset) {
  const std::string_view part = part_of(bytes, offset, sizeof(Struct));
  if (part.size() < sizeof(Struct)) return std::nullopt;
  Struct value;
  std::memcpy(&value, part.data(), sizeof value);
  return value;
}

/// Nothing unless the parameters are numbered in order and end where their total says.
std::optional<ParameterSizes> sizes_in(std::string_view section) {
  std::vector<ParameterInfo> parameters;
  std::uint32_t total = 0;
  for (std::size_t at = 0; const auto attribute = struct_at<Attribute>(section, at);) {
    at += sizeof(Attribute);
    if (attribute->kind == kParameterBytes) total = attribute->value;
    if (attribute->format != kFormatWithLength) continue;
    const auto parameter = struct_at<ParameterInfo>(part_of(section, at, attribute->value), 0);
    if (attribute->kind == kParameterInfo && parameter) parameters.push_back(*parameter);
    at += attribute->value;
  }
  std::sort(parameters.begin(), parameters.end(),
            [](const ParameterInfo& a, const ParameterInfo& b) { return a.ordinal < b.ordinal; });
  ParameterSizes sizes;
  std::uint32_t end = 0;
  for (const ParameterInfo& parameter : parameters) {
    if (parameter.ordinal != sizes.size() || parameter.offset < end) return std::nullopt;
    sizes.push_back(parameter.size());
    end = parameter.offset + parameter.size();
  }
  if (end != total) return std::nullopt;
  return sizes;
}

}  // namespace

void CubinIndex::add(std::string_view cubin) {
  constexpr std::string_view kPrefix = ".nv.info.";
  const auto header = struct_at<Elf64_Ehdr>(cubin, 0);
  if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64) {
    return;
  }
  const std::string_view table = part_of(cubin, header->e_shoff, cubin.size());
  const auto section_at = [&](std::size_t index) {
    return struct_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr)).value_or(Elf64_Shdr{});
  };
  const auto bytes_of = [&](const Elf64_Shdr& section) {
    return part_of(cubin, section.sh_offset, section.sh_size);
  };
  const std::string_view names = bytes_of(section_at(header->e_shstrndx));
  for (std::size_t i = 0; i < header->e_shnum; ++i) {
    const Elf64_Shdr section = section_at(i);
    std::string_view name = part_of(names, section.sh_name, names.size());
    if (name.substr(0, kPrefix.size()) != kPrefix) continue;
    name = name.substr(0, name.find('\0')).substr(kPrefix.size());
    const std::optional<ParameterSizes> sizes = sizes_in(bytes_of(section));
    std::optional<ParameterSizes>& kept = sizes_.emplace(name, sizes).first->second;
    if (!sizes) kept.reset();
    if (!kept) continue;
    kept->resize(std::min(kept->size(), sizes->size()));
    for (std::size_t k = 0; k < kept->size(); ++k) (*kept)[k] = std::min((*kept)[k], (*sizes)[k]);
  }
}

const ParameterSizes* CubinIndex::sizes_of(const std::string& kernel) const {
  const auto found = sizes_.find(kernel);
  return found == sizes_.end() || !found->second ? nullptr : &*found->second;
}

}  // namespace jx
