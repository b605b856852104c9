#include "base/os/terminal.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

bool is_capable_terminal(int fd) {
  const char* term = std::getenv("TERM");
  return ::isatty(fd) == 1 && (term == nullptr || std::string(term) != "dumb");
}

}  // namespace

bool stdout_wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_capable_terminal(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == '\0');
}

void say(const std::string& message) {
  write_all(STDERR_FILENO, "jetson-xfer: " + printable(message) + "\n");
}

ProgressLine::ProgressLine() : visible_(is_capable_terminal(STDERR_FILENO)) {}

ProgressLine::~ProgressLine() {
  if (visible_) write_all(STDERR_FILENO, kEraseLine);
}

void ProgressLine::show(double share_done, const std::string& activity) const {
  if (!visible_) return;
  constexpr std::size_t kCells = 20;
  const auto filled = static_cast<std::size_t>(std::clamp(share_done, 0.0, 1.0) * kCells);
  const std::string line = strf("[{}{}] {}", std::string(filled, '#'),
                                std::string(kCells - filled, '.'), printable(activity));
  // A line that wraps could not be erased.
  winsize window{};
  const bool sized = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
  write_all(STDERR_FILENO, kEraseLine + line.substr(0, sized ? window.ws_col - 1U : 79U));
}

CornerStatus::CornerStatus() : visible_(is_capable_terminal(STDERR_FILENO)) {}

CornerStatus::~CornerStatus() {
  if (width_ > 0) show("");
}

void CornerStatus::show(const std::string& words) {
  if (!visible_) return;
  width_ = std::max(width_, words.size());
  // This saves the cursor, goes to the right edge and back by the width, writes, and restores it.
  write_all(STDERR_FILENO, strf("\0337\033[999C\033[{0}D{1:>{0}}\0338", width_, words));
}

}  // namespace jx
