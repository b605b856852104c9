#include "commands/scenario/library.hpp"

#include "base/os/files.hpp"
#include "base/text.hpp"
#include "commands/scenario/reading.hpp"

namespace jx {
namespace {

struct BuiltIn {
  std::string name;
  const char* text;
};

std::vector<BuiltIn> built_in_texts() {
  return {
#include "scenarios.inc"
  };
}

Script read_file(const std::string& path) {
  return naming(path == "-" ? "standard input" : "'" + path + "'", [&] {
    const std::string text = read_input(path, limits::kScriptBytes);
    std::string name = path == "-" ? "script" : file_name(path);
    if (ends_with(lower(name), ".json") && name.size() > 5) name.resize(name.size() - 5);
    Script script = read_script(text, name);
    script.story.file = describe_input(path, text);
    return script;
  });
}

}  // namespace

std::vector<Script> built_in_scripts() {
  std::vector<Script> scripts;
  for (const BuiltIn& file : built_in_texts()) scripts.push_back(read_script(file.text, file.name));
  return scripts;
}

Script load_script(const std::string& name_or_path) {
  const bool looks_like_path =
      name_or_path == "-" || name_or_path.find_first_of("./") != std::string::npos;
  if (looks_like_path) return read_file(name_or_path);
  const std::vector<BuiltIn> files = built_in_texts();
  try {
    const BuiltIn& file = files[match_name("scenario", name_or_path, names_in(files))];
    return read_script(file.text, file.name);
  } catch (const InputError&) {
    if (!is_regular_file(name_or_path)) throw;
    return read_file(name_or_path);
  }
}

}  // namespace jx
