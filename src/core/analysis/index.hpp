#pragma once

#include <array>
#include <set>
#include <unordered_map>

#include "core/analysis/trace_summary.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// The numbers of the user's lines on a stack, outermost first.
using Path = std::vector<std::uint32_t>;

/// What the time on path 0 is called.
constexpr const char* kOutsideOwnCode = "outside your code";

/// Where a call came from, as a Visit has it.
struct CallPlace {
  std::uint32_t line;
  std::uint32_t path;
  std::uint32_t stack;
};

/// Numbers the user's lines, the paths to them and the kernels' names, which processes and runs
/// share. Path 0 has no line.
class Index {
 public:
  /// For a call from one of a process's sites. Its path ends in its row's line, whether or not that
  /// is the user's.
  CallPlace place_of(const std::vector<Site>& sites, std::size_t number);
  std::uint32_t path_of_sample(const Site& site);

  /// Names the time between two calls, where nothing says which line it was on.
  std::uint32_t path_between(std::uint32_t before, std::uint32_t after);

  /// The id of the path's innermost line, or nothing.
  std::string name_of_path(std::uint32_t path) const;

  /// Whether the line is in the loop that begins at line `first` of `file`.
  bool is_in_loop(std::uint32_t line, const std::string& file, std::uint32_t first) const;

  /// Two kernels with one short name keep their own numbers.
  std::uint32_t name_number(const std::string& name);

  /// For a name that is shown as it is, such as a line's or a range's.
  std::uint32_t label_number(const std::string& label);

  std::vector<LineTotals> lines;  ///< Each line's identity, with no totals.
  /// By line: where the two innermost loops round it begin in its file, or 0.
  std::vector<std::array<std::uint32_t, 2>> loops_round;
  std::set<std::uint32_t> conditional_lines;   ///< They are under an `if`, inside that loop.
  std::set<std::uint32_t> lines_with_library;  ///< Their first copy or sync has named it.
  std::vector<Path> paths = {{}};
  std::vector<std::string> short_names = {"an unnamed kernel"};

 private:
  std::uint32_t number_of(LineTotals line);
  std::uint32_t number_of(const Path& path);
  std::uint32_t line_number(const Site& site);
  Path lines_of(const Site& site);

  std::unordered_map<std::string, std::uint32_t> line_numbers_;
  std::map<Path, std::uint32_t> path_numbers_ = {{{}, 0}};
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> paths_between_;
  std::unordered_map<std::string, std::uint32_t> name_numbers_ = {{"", 0}};
  std::unordered_map<std::string, std::uint32_t> label_numbers_;
};

}  // namespace jx
