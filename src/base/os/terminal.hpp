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

}  // namespace jx
