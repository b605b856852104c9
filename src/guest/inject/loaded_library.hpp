#pragma once

#include <link.h>

#include <functional>
#include <string_view>
#include <vector>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// A program or a shared library as the loader has mapped it. It must stay loaded while this is
/// used, as it does inside another library's constructor.
class LoadedLibrary {
 public:
  /// Those in our own namespace whose SONAME starts like this.
  static std::vector<LoadedLibrary> all_named(std::string_view start = "");

  /// The number of libraries that have ever been loaded.
  static unsigned long long loads_so_far();

  const char* path() const { return info_.dlpi_name; }

  /// The segment that has this address in it, or an empty range.
  AddressRange segment_around(Address address) const;

  /// Whether any of its functions is now found outside it.
  bool is_redirected() const;

  /// Offers each exported function to `stand_in`, which returns another for it, or 0. From then on
  /// the loader gives out the other, whatever the name or handle by which the library is reached.
  /// The other libraries' links to it are changed too. Returns false if the system refuses.
  bool redirect(const std::function<Address(const char* name, Address function)>& stand_in) const;

 private:
  explicit LoadedLibrary(const dl_phdr_info& info) : info_(info) {}

  Address dynamic_value(ElfW(Sxword) tag) const;
  template <class Item>
  Item* table(ElfW(Sxword) tag) const;
  std::size_t symbol_count() const;
  int protection_at(Address address) const;
  bool change(AddressRange range, const std::function<void()>& write) const;
  bool relink(const std::function<Address(Address)>& stand_in_for) const;

  dl_phdr_info info_;
};

}  // namespace jx::inject
