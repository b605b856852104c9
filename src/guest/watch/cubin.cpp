// A cubin is an ELF file with a section ".nv.info.NAME" for each function. That is a list of
// attributes, as `cuobjdump --dump-elf` shows: a byte for the format, a byte for the attribute, and
// two that hold either the value or the length of what follows.

#include "guest/watch/cubin.hpp"

#include <elf.h>

#include <algorithm>

namespace jx {
namespace {

constexpr std::uint8_t kFormatWithLength = 4;
constexpr std::uint8_t kParameterBank = 0x0a;   // EIATTR_PARAM_CBANK
constexpr std::uint8_t kParameterInfo = 0x17;   // EIATTR_KPARAM_INFO
constexpr std::uint8_t kParameterBytes = 0x19;  // EIATTR_CBANK_PARAM_SIZE

struct Attribute {
  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t value;
};

struct ParameterBank {
  std::uint32_t symbol;
  std::uint16_t offset;
  std::uint16_t bytes;
};

struct ParameterInfo {
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t bits;

  std::uint32_t size() const { return bits >> 18U; }
};

/// Nothing unless the parameters are numbered in order and end where their total says.
std::optional<CubinParameters> parameters_in(std::string_view section) {
  std::vector<ParameterInfo> parameters;
  std::uint32_t total = 0;
  std::uint32_t base = 0;
  for (std::size_t at = 0; const auto attribute = struct_at<Attribute>(section, at);) {
    at += sizeof(Attribute);
    if (attribute->kind == kParameterBytes) total = attribute->value;
    if (attribute->format != kFormatWithLength) continue;
    const std::string_view value = part_of(section, at, attribute->value);
    if (attribute->kind == kParameterBank)
      base = struct_at<ParameterBank>(value, 0).value_or(ParameterBank{}).offset;
    const auto parameter = struct_at<ParameterInfo>(value, 0);
    if (attribute->kind == kParameterInfo && parameter) parameters.push_back(*parameter);
    at += attribute->value;
  }
  std::sort(parameters.begin(), parameters.end(),
            [](const ParameterInfo& a, const ParameterInfo& b) { return a.ordinal < b.ordinal; });
  CubinParameters found;
  std::uint32_t end = 0;
  for (const ParameterInfo& parameter : parameters) {
    if (parameter.ordinal != found.sizes.size() || parameter.offset < end) return std::nullopt;
    found.sizes.push_back(parameter.size());
    found.offsets.push_back(base + parameter.offset);
    end = parameter.offset + parameter.size();
  }
  if (end != total) return std::nullopt;
  return found;
}

/// CUDA 13 moved it up a byte, in version 8 of the format.
unsigned architecture_of(std::string_view cubin) {
  const Elf64_Ehdr header = struct_at<Elf64_Ehdr>(cubin, 0).value_or(Elf64_Ehdr{});
  return header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U) & 0xffU;
}

}  // namespace

std::vector<CubinFunction> functions_in(std::string_view cubin) {
  constexpr std::string_view kInfo = ".nv.info.";
  constexpr std::string_view kCode = ".text.";
  const std::vector<ElfSection> sections = sections_of(cubin);
  std::unordered_map<std::string_view, std::string_view> code;
  for (const ElfSection& section : sections) {
    if (section.name.substr(0, kCode.size()) == kCode)
      code[section.name.substr(kCode.size())] = section.bytes;
  }
  std::vector<CubinFunction> functions;
  for (const ElfSection& section : sections) {
    if (section.name.substr(0, kInfo.size()) != kInfo) continue;
    const std::string_view name = section.name.substr(kInfo.size());
    functions.push_back({name, architecture_of(cubin), parameters_in(section.bytes), code[name]});
  }
  return functions;
}

void CubinIndex::add(std::string_view cubin) {
  for (const CubinFunction& function : functions_in(cubin)) {
    std::optional<ParameterSizes> sizes;
    if (function.parameters) sizes = function.parameters->sizes;
    std::optional<ParameterSizes>& kept = sizes_.emplace(function.name, sizes).first->second;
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
