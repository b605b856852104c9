#include "core/platform/remedies.hpp"

#include <cstdlib>

#include "base/format.hpp"

namespace jx {
namespace {

/// Before JetPack 4, jetson_clocks was a script in the first user's home.
bool has_jetson_clocks(const Board& board) {
  return !board.l4t || std::atoi(board.l4t->c_str()) >= 31;
}

}  // namespace

std::string how_to_lock_clocks(const Board& board) {
  if (!board.is_jetson) {
    return "Lock the GPU's with 'sudo nvidia-smi -lgc MHZ', at a rate that it can hold; 'sudo "
           "nvidia-smi -rgc' undoes that.";
  }
  return strf("Lock them with 'sudo {}'. That costs power, and lasts until the next boot.",
              has_jetson_clocks(board) ? "jetson_clocks" : "~/jetson_clocks.sh");
}

std::string how_to_cool(const Board& board) {
  if (!board.is_jetson) return "Let it cool, and check its fans, airflow and power supply.";
  return strf(
      "Let it cool, and check the heat sink.{}",
      has_jetson_clocks(board) ? " 'sudo jetson_clocks --fan' runs a fan at full speed." : "");
}

}  // namespace jx
