#pragma once

#include "core/analysis/lanes.hpp"
#include "output/report/any_report.hpp"

namespace jx {

enum class Format {
  Text,
  Markdown,
  Html,
  Csv,
  Perfetto,
  Junit,
  Bencher,
  BencherV0,
  GithubBenchmark
};

template <>
struct EnumNames<Format> {
  static constexpr const char* kWhat = "format";
  static std::vector<std::string> names() {
    return {"text",       "markdown",        "html", "csv", "perfetto", "junit", "bencher",
            "bencher-v0", "github-benchmark"};
  }
};

/// Whether it is for a service that charts one report's times from commit to commit.
inline bool is_for_history(Format format) {
  return format >= Format::Bencher;
}

/// The format that a file's name suggests, if any.
std::optional<Format> format_of_path(const std::string& path);

struct Shown {
  std::string label;  ///< Short, and unlike the others shown with it.
  AnyReport report;
};

/// One report, or several side by side. Throws InputError if the format cannot hold them.
std::string render(const std::vector<Shown>& reports, Format format, bool colour);

}  // namespace jx
