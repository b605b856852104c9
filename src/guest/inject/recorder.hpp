#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "core/model/record_encoding.hpp"

namespace jx::inject {

/// Writes a file with this name and text in the tool's folder. injection.hpp lists the names.
void write_status_file(const char* name, const std::string& text = "");

/// This process's file of records. Any thread may use it, and none calls the way in while it does.
class Recorder {
 public:
  Recorder();

  template <class Fields>
  void add(Tag tag, const Fields& record) {
    const std::lock_guard<std::mutex> lock(mutex_);
    append(tag, record);
  }

  std::uint32_t name_number(const char* name);

  /// The number of the site with this key. `make` is called, with no lock held, if it is new.
  template <class Make>
  std::uint32_t site_number(const std::string& key, Make make) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto found = sites_.find(key);
    if (found != sites_.end()) return found->second;
    if (sites_.size() >= kMostNamesOrSites) return 0;
    lock.unlock();
    const Site site = make();
    lock.lock();
    const auto added = sites_.emplace(key, sites_.size() + 1);
    if (added.second) append(Tag::Site, site);
    return added.first->second;
  }

  /// Hands what is buffered to the kernel, where it survives a crash.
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
  std::string buffer_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<const char*, Seen> names_by_address_;
  std::unordered_map<std::string, std::uint32_t> sites_;
};

/// The recorder is never destroyed, since callbacks may come while the process exits.
Recorder& recorder();

}  // namespace jx::inject
