#pragma once

#include <string>

namespace jx {

/// The function is inline, since the injected library links nothing of this layer.
inline void append_utf8(std::string& out, unsigned value) {
  const unsigned tail = value < 0x80 ? 0 : value < 0x800 ? 1 : value < 0x10000 ? 2 : 3;
  const unsigned lead = tail == 0 ? 0 : 0xff80U >> tail;
  out += static_cast<char>(lead | value >> (6 * tail));
  for (unsigned i = tail; i-- > 0;) out += static_cast<char>(0x80U | (value >> (6 * i) & 0x3fU));
}

}  // namespace jx
