#include "guest/watch/elf_sections.hpp"

#include <elf.h>

namespace jx {

std::vector<ElfSection> sections_of(std::string_view file) {
  const auto header = struct_at<Elf64_Ehdr>(file, 0);
  if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64) {
    return {};
  }
  const std::string_view table = part_of(file, header->e_shoff, file.size());
  const auto section_at = [&](std::size_t index) {
    return struct_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr)).value_or(Elf64_Shdr{});
  };
  const auto bytes_of = [&](const Elf64_Shdr& section) {
    return part_of(file, section.sh_offset, section.sh_size);
  };
  const std::string_view names = bytes_of(section_at(header->e_shstrndx));
  std::vector<ElfSection> sections;
  for (std::size_t i = 0; i < header->e_shnum; ++i) {
    const Elf64_Shdr section = section_at(i);
    const std::string_view name = part_of(names, section.sh_name, names.size());
    sections.push_back({name.substr(0, name.find('\0')), bytes_of(section)});
  }
  return sections;
}

}  // namespace jx
