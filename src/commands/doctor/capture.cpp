#include "commands/doctor/capture.hpp"

#include <algorithm>
#include <cstdio>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// Names the files of a capture, so that the next one replaces those and no others.
constexpr const char* kManifest = "/jetson-xfer-capture.txt";

std::vector<std::string> listed_files(const std::string& folder) {
  return split(read_system_file(folder + kManifest).value_or(""), '\n');
}

/// The first thing below `folder` that no capture put there. A link may lead anywhere.
std::optional<std::string> first_foreign_path(const std::string& folder, const std::string& below,
                                              const std::vector<std::string>& listed) {
  for (const std::string& name : list_directory(folder + below)) {
    const std::string path = strf("{}/{}", below, name);
    const bool is_file = is_regular_file(folder + path);
    if (link_target(folder + path)) return path;
    if (is_file && std::find(listed.begin(), listed.end(), path) == listed.end()) return path;
    if (!is_file && !path_exists(folder + path + "/.")) return path;
    if (auto deeper = first_foreign_path(folder, path, listed)) return deeper;
  }
  return std::nullopt;
}

void remove_all_but(const std::string& folder, const std::string& below,
                    const SystemFiles::Captured& files) {
  for (const std::string& name : list_directory(folder + below)) {
    const std::string path = strf("{}/{}", below, name);
    remove_all_but(folder, path, files);
    if (files.count(path) == 0) std::remove((folder + path).c_str());  // a folder, only if empty
  }
}

}  // namespace

void probe_capture(const std::string& folder) {
  if (folder.empty()) throw InputError("the path is empty");
  if (const auto foreign = first_foreign_path(folder, "", listed_files(folder))) {
    throw InputError(strf("'{}' holds '{}', which no capture made; name a new or empty folder",
                          folder, foreign->substr(1)));
  }
  make_folder(folder);
  probe_output(folder + kManifest);
}

void write_capture(const std::string& folder, const SystemFiles::Captured& files) {
  probe_capture(folder);
  std::string manifest = std::string(kManifest) + "\n";
  for (const auto& file : files) manifest += file.first + "\n";
  // The manifest lists the old files until they are gone, so a capture cut short can be redone.
  write_output(folder + kManifest, manifest + join(listed_files(folder), "\n"));
  SystemFiles::Captured with_manifest = files;
  with_manifest[kManifest];
  remove_all_but(folder, "", with_manifest);
  for (const auto& file : files) {
    make_folder(folder + file.first.substr(0, file.first.rfind('/')));
    write_output(folder + file.first, file.second);
  }
  write_output(folder + kManifest, manifest);
}

}  // namespace jx
