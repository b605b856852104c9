#include "guest/inject/loaded_library.hpp"

#include <sys/mman.h>

#include <unordered_map>

namespace jx::inject {
namespace {

using Symbol = ElfW(Sym);

bool is_own_function(const Symbol& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

}  // namespace

Address LoadedLibrary::dynamic_value(ElfW(Sxword) tag) const {
  for (int i = 0; i < info_.dlpi_phnum; ++i) {
    if (info_.dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    const void* first = pointer_to(info_.dlpi_addr + info_.dlpi_phdr[i].p_vaddr);
    for (const auto* entry = static_cast<const ElfW(Dyn)*>(first); entry->d_tag != DT_NULL;
         ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

template <class Item>
Item* LoadedLibrary::table(ElfW(Sxword) tag) const {
  // The loader adds the library's address to these, unless their own page is read-only.
  const Address value = dynamic_value(tag);
  const bool is_relative = value != 0 && value < info_.dlpi_addr;
  return static_cast<Item*>(pointer_to(is_relative ? info_.dlpi_addr + value : value));
}

std::vector<LoadedLibrary> LoadedLibrary::all_named(std::string_view start) {
  std::pair<std::string_view, std::vector<LoadedLibrary>> search{start, {}};
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* given) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(given);
        const LoadedLibrary library(*info);
        const char* strings = library.table<const char>(DT_STRTAB);
        if (strings == nullptr) return 0;
        const std::string_view name = strings + library.dynamic_value(DT_SONAME);
        if (name.substr(0, wanted.size()) == wanted) found.push_back(library);
        return 0;
      },
      &search);
  return search.second;
}

unsigned long long LoadedLibrary::loads_so_far() {
  unsigned long long loads = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* count) {
        *static_cast<unsigned long long*>(count) = info->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

AddressRange LoadedLibrary::segment_around(Address address) const {
  for (int i = 0; i < info_.dlpi_phnum; ++i) {
    const auto& header = info_.dlpi_phdr[i];
    const auto segment = AddressRange::of(info_.dlpi_addr + header.p_vaddr, header.p_memsz);
    if (header.p_type == PT_LOAD && segment.contains(address)) return segment;
  }
  return {};
}

/// Only a library's hash table says how many symbols it has.
std::size_t LoadedLibrary::symbol_count() const {
  if (const auto* plain = table<const std::uint32_t>(DT_HASH)) return plain[1];
  const auto* gnu = table<const std::uint32_t>(DT_GNU_HASH);
  if (gnu == nullptr) return 0;
  const std::uint32_t first_hashed = gnu[1];
  const std::uint32_t* buckets = gnu + 4 + gnu[2] * sizeof(Address) / sizeof *gnu;
  const std::uint32_t* chains = buckets + gnu[0];
  std::size_t last = *std::max_element(buckets, chains);
  if (last < first_hashed) return first_hashed;
  while ((chains[last - first_hashed] & 1U) == 0) ++last;
  return last + 1;
}

bool LoadedLibrary::is_redirected() const {
  const auto* symbols = table<const Symbol>(DT_SYMTAB);
  return std::any_of(symbols, symbols + symbol_count(), [&](const Symbol& symbol) {
    return is_own_function(symbol) && segment_around(info_.dlpi_addr + symbol.st_value).empty();
  });
}

int LoadedLibrary::protection_at(Address address) const {
  int protection = PROT_READ;
  for (int i = 0; i < info_.dlpi_phnum; ++i) {
    const auto& header = info_.dlpi_phdr[i];
    const auto part = AddressRange::of(info_.dlpi_addr + header.p_vaddr, header.p_memsz);
    if (!part.contains(address)) continue;
    if (header.p_type == PT_GNU_RELRO && address < page_start(part.end)) return PROT_READ;
    if (header.p_type != PT_LOAD) continue;
    if ((header.p_flags & PF_W) != 0) protection |= PROT_WRITE;
    if ((header.p_flags & PF_X) != 0) protection |= PROT_EXEC;
  }
  return protection;
}

/// Other threads may be using the pages, so those lose no right meanwhile.
bool LoadedLibrary::change(AddressRange range, const std::function<void()>& write) const {
  const int protection = protection_at(range.begin);
  void* pages = pointer_to(page_start(range.begin));
  const std::size_t bytes = range.end - address_of(pages);
  if (::mprotect(pages, bytes, protection | PROT_WRITE) != 0) return false;
  write();
  return ::mprotect(pages, bytes, protection) == 0;
}

/// A link that the loader has yet to make will be made from the changed symbols.
bool LoadedLibrary::relink(const std::function<Address(Address)>& stand_in_for) const {
  const auto* symbols = table<const Symbol>(DT_SYMTAB);
  bool is_whole = true;
  for (const auto& tags : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    const auto* links = table<const ElfW(Rela)>(tags.first);
    const std::size_t count = dynamic_value(tags.second) / sizeof *links;
    // The many that come first name no symbol.
    for (std::size_t i = tags.first == DT_RELA ? dynamic_value(DT_RELACOUNT) : 0; i < count; ++i) {
      const std::size_t symbol = ELF64_R_SYM(links[i].r_info);
      const Address place = info_.dlpi_addr + links[i].r_offset;
      if (symbol == 0 || symbols[symbol].st_shndx != SHN_UNDEF || place % sizeof place != 0)
        continue;
      Address& link = *static_cast<Address*>(pointer_to(place));
      if (const Address other = stand_in_for(link))
        is_whole = change(AddressRange::of(place, sizeof link), [&] { link = other; }) && is_whole;
    }
  }
  return is_whole;
}

bool LoadedLibrary::redirect(const std::function<Address(const char*, Address)>& stand_in) const {
  auto* symbols = table<Symbol>(DT_SYMTAB);
  const char* strings = table<const char>(DT_STRTAB);
  const std::size_t count = symbol_count();
  std::unordered_map<Address, Address> others;
  bool is_whole = change(AddressRange::of(address_of(symbols), count * sizeof(Symbol)), [&] {
    for (Symbol* symbol = symbols; symbol != symbols + count; ++symbol) {
      const Address function = info_.dlpi_addr + symbol->st_value;
      if (!is_own_function(*symbol)) continue;
      if (const Address other = stand_in(strings + symbol->st_name, function))
        symbol->st_value = (others[function] = other) - info_.dlpi_addr;
    }
  });
  for (const LoadedLibrary& user : all_named()) {
    const bool is_relinked = user.relink([&](Address function) {
      const auto found = others.find(function);
      return found != others.end() ? found->second : 0;
    });
    is_whole = is_whole && is_relinked;
  }
  return is_whole;
}

}  // namespace jx::inject
