#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace jx {

/// The files that describe a machine: its own, or a copy of them in a folder. Every path is as the
/// machine spells it, and no link leads out of a copy. Any file may be missing or fail on read.
class SystemFiles {
 public:
  /// By path, what a copy must hold to be read the same.
  using Captured = std::map<std::string, std::string>;

  /// `root` stands for "/", and is empty for this machine. What is read is added to `captured`.
  explicit SystemFiles(std::string root = "", Captured* captured = nullptr)
      : root_(std::move(root)), captured_(captured) {}

  bool is_copy() const { return !root_.empty(); }

  /// The text is trimmed, and a blank file gives nothing.
  std::optional<std::string> text(const std::string& path) const;

  /// Nothing unless the file is one short line of text.
  std::optional<std::string> label(const std::string& path) const;

  /// Nothing unless the file is one whole decimal number.
  std::optional<std::int64_t> number(const std::string& path) const;

  /// Reads a file that may name a person or a host. `capture` only the part that matters.
  std::optional<std::string> uncaptured_text(const std::string& path) const;
  void capture(const std::string& path, const std::string& text) const;

  bool exists(const std::string& path) const;

  /// The paths in `folder` whose names are `prefix` and a number, in the numbers' order.
  std::vector<std::string> numbered(const std::string& folder, const std::string& prefix) const;
  std::vector<std::string> names(const std::string& folder) const;

 private:
  std::string locate(const std::string& path) const;

  std::string root_;
  Captured* captured_;
};

bool is_label(const std::string& text);
std::optional<std::int64_t> whole_number(const std::string& text);

/// Names the copy that stands for this machine's files, in this process and those that it starts.
constexpr const char* kRootVariable = "JETSON_XFER_ROOT";

/// Throws InputError unless `folder` is a readable folder.
void require_root(const std::string& folder);

/// What kRootVariable names, or else nothing, for the machine itself. Throws InputError.
std::string chosen_root();

}  // namespace jx
