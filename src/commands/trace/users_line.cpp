#include "commands/trace/users_line.hpp"

#include "base/os/files.hpp"
#include "base/text.hpp"
#include "commands/trace/native_line.hpp"
#include "commands/trace/privacy.hpp"

namespace jx {

SiteResolver::SiteResolver(std::vector<std::string> own_code, bool quotes_source)
    : own_code_(std::move(own_code)),
      quotes_source_(quotes_source),
      python_(own_code_,
              [this](const std::string& file, std::uint32_t line) { return text_of(file, line); }) {
}

Site SiteResolver::resolve(Site site) {
  constexpr std::size_t kLongestText = 200;
  const auto safe_text = [&](const std::string& file, std::uint32_t line) {
    return quotes_source_ ? without_names(text_of(file, line)).substr(0, kLongestText) : "";
  };
  std::vector<NativeFrame>& frames = site.frames;
  frames.erase(frames.begin(), std::find_if(frames.begin(), frames.end(), [](const auto& frame) {
                 return !is_cuda_or_system(frame.module);
               }));
  if (!frames.empty()) site.library = library_name(frames.front().module);
  if (!site.python_frames.empty()) {
    const PythonLines::Choice choice = python_.choose(site.python_frames);
    site.python = true;
    site.file = choice.line->file;
    site.line = choice.line->line;
    site.function = choice.line->function;
    if (choice.generated != nullptr)
      site.generated = safe_text(choice.generated->file, choice.generated->line);
  } else if (!frames.empty()) {
    find_native_line(site, own_code_, lookup_);
  }
  site.frames.clear();
  site.python_frames.clear();
  site.kernel.clear();
  if (site.file.empty()) return site;
  site.file = locate_source(site.file);
  site.text = safe_text(site.file, site.line);
  if (site.file[0] != '<') site.file = anonymous_path(site.file);
  return site;
}

/// "torch" for a module of that package, and otherwise "libnvinfer".
std::string SiteResolver::library_name(const std::string& module) {
  const std::string& package = python_.package_of(module);
  if (package.empty() || package == "nvidia") return split(file_name(module), '.').front();
  return package == "cupy_backends" ? "cupy" : package;
}

std::string SiteResolver::text_of(const std::string& file, std::uint32_t line) {
  const auto source = sources_.try_emplace(file);
  std::vector<std::string>& lines = source.first->second;
  if (source.second && is_regular_file(file)) {
    const std::string text = read_system_file(file).value_or("");
    lines = split(text.substr(starts_with(text, "\xef\xbb\xbf") ? 3 : 0), '\n');
  }
  return line == 0 || line > lines.size() ? "" : trim(lines[line - 1]);
}

}  // namespace jx
