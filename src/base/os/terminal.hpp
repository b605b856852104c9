#pragma once

#include <string>

namespace jx {

/// Whether standard output is a terminal that wants colour (see no-color.org).
bool stdout_wants_colour();

/// Writes "jetson-xfer: MESSAGE" to standard error, as text that cannot steer the terminal.
void say(const std::string& message);

/// One self-erasing line on standard error. Silent unless that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(double share_done, const std::string& activity) const;

 private:
  bool visible_;
};

/// A few words at the right edge of the cursor's line, which leaves the cursor where it was, so a
/// program that shares the terminal writes on undisturbed. Silent unless standard error is one.
class CornerStatus {
 public:
  CornerStatus();
  CornerStatus(const CornerStatus&) = delete;
  CornerStatus& operator=(const CornerStatus&) = delete;
  ~CornerStatus();

  bool is_visible() const { return visible_; }
  void show(const std::string& words);

 private:
  bool visible_;
  std::size_t width_ = 0;
};

}  // namespace jx
