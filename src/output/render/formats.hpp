#pragma once

#include "core/analysis/lanes.hpp"
#include "output/report/any_report.hpp"

namespace jx {

enum class Format { Text, Markdown, Html, Csv, Perfetto, Junit };

template <>
struct EnumNames<Format> {
  static constexpr const char* kWhat = "format";
  static std::vector<std::string> names() {
    return {"text", "markdown", "html", "csv", "perfetto", "junit"};
  }
};

/// The format that a file's name suggests, if any.
std::optional<Format> format_of_path(const std::string& path);

struct Shown {
  std::string label;  ///< Short, and unlike the others shown with it.
  AnyReport report;
};

/// One report, or several side by side. Throws InputError if the format cannot hold them.
std::string render(const std::vector<Shown>& reports, Format format, bool colour);

}  // namespace jx
