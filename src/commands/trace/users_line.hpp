#pragma once

#include "commands/trace/python_line.hpp"
#include "commands/trace/source_lookup.hpp"

namespace jx {

/// Turns the stacks that the guest recorded into the user's line and the library that made the
/// call. Nothing that is left names a user.
class SiteResolver {
 public:
  /// `own_code` names the packages and libraries that count as the user's.
  explicit SiteResolver(std::vector<std::string> own_code = {}, bool quotes_source = true);
  SiteResolver(const SiteResolver&) = delete;
  SiteResolver& operator=(const SiteResolver&) = delete;

  Site resolve(Site site);

  std::string frame_end;  ///< A range with this name keeps it, since the user has given it to us.

 private:
  std::string library_name(const std::string& module);
  void finish_path(Site& site);
  const UsersLine& described(const UsersLine& place, bool is_python);
  const std::vector<std::string>& source_of(const std::string& file);
  std::string safe_text(const std::string& file, std::uint32_t line);
  std::string safe_range(const std::string& name);
  std::string text_of(const std::string& file, std::uint32_t line);

  std::vector<std::string> own_code_;
  bool quotes_source_;
  SourceLookup lookup_;
  PythonLines python_;
  std::map<std::string, std::vector<std::string>> sources_;
  std::map<std::pair<std::string, std::uint32_t>, UsersLine> lines_;
  std::map<std::string, std::size_t> ranges_;
};

}  // namespace jx
