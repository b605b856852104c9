#include "commands/trace/users_line.hpp"

#include "base/os/files.hpp"
#include "base/redaction.hpp"
#include "base/text.hpp"
#include "commands/trace/native_line.hpp"
#include "commands/trace/privacy.hpp"
#include "commands/trace/source_loops.hpp"
#include "core/model/catalogue.hpp"

namespace jx {
namespace {

constexpr std::size_t kLongestText = 200;

}  // namespace

SiteResolver::SiteResolver(std::vector<std::string> own_code, bool quotes_source)
    : own_code_(std::move(own_code)),
      quotes_source_(quotes_source),
      python_(own_code_,
              [this](const std::string& file, std::uint32_t line) { return text_of(file, line); }) {
}

Site SiteResolver::resolve(Site site) {
  std::vector<NativeFrame>& frames = site.frames;
  frames.erase(frames.begin(), std::find_if(frames.begin(), frames.end(), [](const auto& frame) {
                 return !is_cuda_or_system(frame.module);
               }));
  if (!frames.empty()) site.library = library_name(frames.front().module);
  // What cuDNN or a plugin does for an engine is the engine's work.
  for (const NativeFrame& frame : frames) {
    const std::string library = split(file_name(frame.module), '.').front();
    if (is_tensorrt(library) && starts_with(library, "lib")) site.library = library;
  }
  if (!site.python_frames.empty()) {
    const PythonLines::Choice choice = python_.choose(site.python_frames);
    site.python = true;
    site.file = choice.line->file;
    site.line = choice.line->line;
    site.function = choice.line->function;
    for (const PythonFrame* own : choice.own)
      site.path.push_back({own->file, own->line, own->function});
    if (choice.generated != nullptr)
      site.generated = safe_text(choice.generated->file, choice.generated->line);
  } else if (!frames.empty()) {
    find_native_line(site, own_code_, lookup_);
  }
  site.frames.clear();
  site.python_frames.clear();
  site.kernel.clear();
  if (!site.range.empty() && site.range != frame_end) site.range = safe_range(site.range);
  finish_path(site);
  const UsersLine& own = described({site.file, site.line}, site.python);
  site.file = own.file;
  site.text = own.text;
  return site;
}

/// Puts the outermost line first. A line that recursion comes back to is there once.
void SiteResolver::finish_path(Site& site) {
  constexpr std::size_t kLongestPath = 32;
  std::vector<UsersLine> path;
  for (auto step = site.path.rbegin(); step != site.path.rend(); ++step) {
    UsersLine line = described(*step, site.python);
    line.function = step->function;
    line.module = step->module;
    path.erase(std::find_if(path.begin(), path.end(),
                            [&](const UsersLine& outer) {
                              return outer.file == line.file && outer.line == line.line &&
                                     (!line.file.empty() || outer.function == line.function);
                            }),
               path.end());
    path.resize(std::min(path.size(), kLongestPath - 1));
    path.push_back(std::move(line));
  }
  site.path = std::move(path);
}

/// The line's file as a report gives it, its text, and the loops round it.
const UsersLine& SiteResolver::described(const UsersLine& place, bool is_python) {
  const auto known = lines_.try_emplace({place.file, place.line});
  UsersLine& line = known.first->second;
  if (!known.second || place.file.empty()) return line;
  const std::string file = locate_source(place.file);
  const BlocksRound blocks = blocks_round(source_of(file), place.line, is_python);
  return line = {file[0] != '<' ? anonymous_path(file) : file,
                 place.line,
                 "",
                 "",
                 safe_text(file, place.line),
                 blocks.loops[0],
                 blocks.loops[1],
                 blocks.is_conditional};
}

/// With no quotes, a range keeps only what tells it from the others.
std::string SiteResolver::safe_range(const std::string& name) {
  if (quotes_source_) return redacted_label(without_home(name.substr(0, kLongestText)));
  return std::to_string(ranges_.try_emplace(name, ranges_.size() + 1).first->second);
}

std::string SiteResolver::safe_text(const std::string& file, std::uint32_t line) {
  return quotes_source_ ? without_names(text_of(file, line)).substr(0, kLongestText) : "";
}

/// "torch" for a module of that package, and otherwise "libnvinfer".
std::string SiteResolver::library_name(const std::string& module) {
  const std::string& package = python_.package_of(module);
  if (package.empty() || package == "nvidia") return split(file_name(module), '.').front();
  return package == "cupy_backends" ? "cupy" : package;
}

const std::vector<std::string>& SiteResolver::source_of(const std::string& file) {
  const auto source = sources_.try_emplace(file);
  std::vector<std::string>& lines = source.first->second;
  if (source.second && is_regular_file(file)) {
    const std::string text = read_system_file(file).value_or("");
    lines = split(text.substr(starts_with(text, "\xef\xbb\xbf") ? 3 : 0), '\n');
  }
  return lines;
}

std::string SiteResolver::text_of(const std::string& file, std::uint32_t line) {
  const std::vector<std::string>& lines = source_of(file);
  return line == 0 || line > lines.size() ? "" : trim(lines[line - 1]);
}

}  // namespace jx
