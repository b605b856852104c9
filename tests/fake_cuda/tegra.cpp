#include "fake_cuda/tegra.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <map>

namespace fake::tegra {
namespace {

struct Managed {
  std::size_t bytes;
  bool is_attached_to_host;
};

struct Board {
  std::mutex mutex;
  std::map<void*, Managed> managed;
  std::map<const Stream*, Marker> active;
  bool is_shut = false;

  void protect() const {
    for (const auto& [data, buffer] : managed) {
      const bool is_open = !is_shut || buffer.is_attached_to_host;
      ::mprotect(data, buffer.bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
  }
};

void change_board(const std::function<void(Board&)>& change) {
  static auto* const board = new Board;
  if (!is_on()) return;
  const std::lock_guard<std::mutex> lock(board->mutex);
  change(*board);
  board->protect();
}

}  // namespace

bool is_on() {
  static const bool is_set = std::getenv("FAKE_TEGRA") != nullptr;
  return is_set;
}

void add_managed(void* data, std::size_t bytes) {
  change_board([&](Board& board) { board.managed[data] = {bytes, false}; });
}

void set_attached_to_host(void* data, bool is_attached) {
  change_board([&](Board& board) { board.managed.at(data).is_attached_to_host = is_attached; });
}

void forget_managed(void* data) {
  change_board([&](Board& board) { board.managed.erase(data); });
}

void note_enqueued(const Stream& stream, const Marker& operation) {
  change_board([&](Board& board) {
    board.active[&stream] = operation;
    board.is_shut = board.is_shut || operation->kind == Operation::Kind::Kernel;
  });
}

void note_seen_to_end(const std::vector<Marker>& markers) {
  change_board([&](Board& board) {
    for (auto last = board.active.begin(); last != board.active.end();) {
      const bool has_ended = std::count(markers.begin(), markers.end(), last->second) != 0;
      last = has_ended ? board.active.erase(last) : std::next(last);
    }
    board.is_shut = board.is_shut && !board.active.empty();
  });
}

}  // namespace fake::tegra
