#pragma once

#include <memory>
#include <string>

namespace jx {

/// Makes a file of zeros that any user may write, and maps it. Every byte is written first, so that
/// a store never needs room on the disk. Throws an Error.
std::shared_ptr<void> map_new_file(const std::string& path, std::size_t bytes);

/// A table that the guest maps too.
template <class Table>
std::shared_ptr<Table> make_shared_table(const std::string& path) {
  return std::static_pointer_cast<Table>(map_new_file(path, sizeof(Table)));
}

}  // namespace jx
