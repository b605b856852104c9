#pragma once

#include <functional>
#include <set>

#include "core/model/recording.hpp"

namespace jx {

/// Tells the user's Python from libraries'.
class PythonLines {
 public:
  using TextOf = std::function<std::string(const std::string& file, std::uint32_t line)>;

  /// `own_code` names packages that count as the user's. `text_of` gives a source line, or nothing.
  PythonLines(const std::vector<std::string>& own_code, TextOf text_of)
      : own_code_(own_code.begin(), own_code.end()), text_of_(std::move(text_of)) {}

  struct Choice {
    const PythonFrame* line = nullptr;         ///< The user's, or else the innermost.
    const PythonFrame* generated = nullptr;    ///< The line of torch.compile's that it led to.
    std::vector<const PythonFrame*> own = {};  ///< All of the user's frames, innermost first.
  };

  /// `frames` has the innermost first, and is not empty.
  Choice choose(const std::vector<PythonFrame>& frames);

  /// The installed or well-known package that a file is part of, or nothing.
  const std::string& package_of(const std::string& file);

 private:
  bool is_launcher(const std::vector<PythonFrame>& frames);
  std::string entry_package(const std::vector<PythonFrame>& frames);
  const std::set<std::string>& installed_in(const std::string& folder);

  std::set<std::string> own_code_;
  std::set<std::string> entered_;  // The entry packages of main threads.
  TextOf text_of_;
  std::map<std::string, std::string> packages_;             // by file
  std::map<std::string, std::set<std::string>> installed_;  // by folder
};

}  // namespace jx
