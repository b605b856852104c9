#pragma once

#include <sys/stat.h>

#include <mutex>
#include <string>
#include <unordered_map>

#include "core/model/record_encoding.hpp"
#include "guest/inject/launch_path.hpp"
#include "guest/inject/tool_link.hpp"

namespace jx::inject {

/// A file stays open for when its path can no longer be opened, as after chroot, or as another user
/// under a private TMPDIR. The program may close it and reuse its number, so we never close it.
class KeptDescriptor {
 public:
  void keep(int descriptor);

  /// It is -1 once the number no longer stands for our file.
  int get() const;

 private:
  int descriptor_ = -1;
  struct stat file_ {};
};

/// Writes a file with this name and text in the tool's folder. injection.hpp lists the names.
void write_status_file(const char* name, const std::string& text = "");

/// Says that calls can have gone round the proxy, and why.
void note_bypass(const std::string& why);

struct SiteAndLine {
  std::uint32_t site = 0;
  /// Sites that are likely to be on one line of the user's have the same number, which is odd. It
  /// is a guess, by which events are placed. The tool finds the true line.
  std::uint32_t line = 0;
};

/// This process's file of records. Any thread may use it, and none calls the way in while it does.
class Recorder {
 public:
  Recorder();

  template <class Fields>
  JX_APART void add(Tag tag, const Fields& record) {
    const std::lock_guard<std::mutex> lock(mutex_);
    append(tag, record);
  }

  JX_SELDOM std::uint32_t name_number(const char* name);

  /// The site with this key. If it is new, `make` gives it and its line, with no lock held.
  template <class Make>
  JX_SELDOM SiteAndLine site_with(std::uint64_t key, Make make) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto found = sites_.find(key);
    if (found != sites_.end()) return found->second;
    if (sites_.size() >= kMostNamesOrSites) return {};
    lock.unlock();
    const std::pair<Site, std::uint32_t> made = make();
    lock.lock();
    const auto number = static_cast<std::uint32_t>(sites_.size() + 1);
    const auto added = sites_.emplace(key, SiteAndLine{number, made.second});
    if (added.second) append(Tag::Site, made.first);
    return added.first->second;
  }

  /// Hands what is buffered to the kernel, where it survives a crash. Our own thread calls this a
  /// few times a second, so it is also where a process learns that the tool has been killed.
  void flush();

 private:
  template <class Fields>
  void append(Tag tag, const Fields& record) {
    constexpr std::size_t kMostBuffered = 1U << 18U;
    buffer_ += encode_record(tag, record);
    if (buffer_.size() > kMostBuffered) write_buffer();
  }

  std::uint32_t intern(const char* name);
  void write_buffer();

  struct Seen {
    const std::string* text;
    std::uint32_t number;
  };

  std::mutex mutex_;
  std::string path_;
  KeptDescriptor kept_;
  std::string buffer_;
  std::uint64_t written_ = 0;
  bool has_given_up_ = false;
  ToolLink link_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<const char*, Seen> names_by_address_;
  std::unordered_map<std::uint64_t, SiteAndLine> sites_;
};

/// The recorder is never destroyed, since callbacks may come while the process exits.
Recorder& recorder();

}  // namespace jx::inject
