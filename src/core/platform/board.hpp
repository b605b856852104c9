#pragma once

#include "core/platform/power_modes.hpp"

namespace jx {

/// What a Jetson's files say of it, read without root. What cannot be read stays unknown.
struct Board {
  std::optional<std::string> model;
  std::optional<std::string> soc;  ///< "tegra234"
  std::optional<std::string> l4t;  ///< "36.4.3"
  std::optional<std::string> jetpack;
  std::optional<PowerMode> power_mode;
  std::optional<bool> clocks_locked;
  std::optional<PowerMode> faster_power_mode;  ///< The fastest, if the board is in another.
  bool is_jetson = false;                      ///< Known even in a container, by the kernel's name.
  bool from_copy = false;  ///< The power mode and the clocks are then the copy's.
};

Board read_board(const SystemFiles& files);

/// `root` stands for "/", without its last slash.
Board read_board(const std::string& root);

/// This machine's files, or the copy of them that --root or JETSON_XFER_ROOT names.
Board read_this_board();

}  // namespace jx
