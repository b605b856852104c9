#include "guest/inject/sampling/ranges.hpp"

#include <pthread.h>

#include <map>
#include <set>

#include "guest/inject/call_stream.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/recent_answers.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/sampling/callers.hpp"
#include "guest/inject/sampling/sampler.hpp"

namespace jx::inject {
namespace {

constexpr std::size_t kMostRangeNames = 2000;
constexpr std::size_t kLongestRangeName = 256;
/// A program may never end its ranges, so beyond this many the oldest is dropped.
constexpr std::size_t kMostOpenRanges = 1024;

struct PushedRange {
  const void* domain;
  NamedRange range;
};

struct RangeTables {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, SiteAndLine> sites;  // They are by the hash of the name.
  std::set<std::string> texts;
  std::map<std::uint64_t, NamedRange> started;
  std::uint64_t last_id = 0;
  pthread_key_t pushed = 0;  // Each thread's vector of PushedRange is here.
};

RecentAnswers<SiteAndLine> recent_range_sites;

RangeTables& range_tables() {
  static RangeTables* const tables = [] {
    auto* made = new RangeTables;
    ::pthread_key_create(
        &made->pushed, [](void* ranges) { delete static_cast<std::vector<PushedRange>*>(ranges); });
    const auto unlock = [] { range_tables().mutex.unlock(); };
    ::pthread_atfork([] { range_tables().mutex.lock(); }, unlock, unlock);
    return made;
  }();
  return *tables;
}

std::vector<PushedRange>& pushed_ranges() {
  const pthread_key_t key = range_tables().pushed;
  auto* ranges = static_cast<std::vector<PushedRange>*>(::pthread_getspecific(key));
  if (ranges == nullptr) ::pthread_setspecific(key, ranges = new std::vector<PushedRange>);
  return *ranges;
}

SiteAndLine find_range_site(std::uint64_t key, std::string_view name) {
  RangeTables& tables = range_tables();
  const std::lock_guard<std::mutex> lock(tables.mutex);
  if (const auto known = tables.sites.find(key); known != tables.sites.end()) return known->second;
  if (tables.sites.size() >= kMostRangeNames) return {};
  return tables.sites[key] = recorder().site_with(key, [&] {
    Site site;
    site.range = name;
    return std::make_pair(site, 0U);
  });
}

std::uint32_t number_of_this_thread() {
  thread_local const std::uint32_t without_calls = number_without_calls(current_thread_id());
  return thread_number() != 0 ? thread_number() : without_calls;
}

/// A range that will not be recorded has no site.
NamedRange begin_range(std::string_view name) {
  if (!is_sampling() || name.empty()) return {};
  name = name.substr(0, kLongestRangeName);
  const std::uint64_t key = std::hash<std::string_view>()(name);
  const SiteAndLine site = recent_range_sites.get(key, [&] { return find_range_site(key, name); });
  return {number_of_this_thread(), site.site, now_ns()};
}

void finish_range(NamedRange range) {
  if (range.site == 0 || !is_sampling()) return;
  range.length_ns = std::max(now_ns(), range.start_ns) - range.start_ns;
  queue_range(range);
}

}  // namespace

void push_range(const void* domain, std::string_view name) {
  std::vector<PushedRange>& pushed = pushed_ranges();
  if (pushed.size() == kMostOpenRanges) pushed.erase(pushed.begin());
  pushed.push_back({domain, begin_range(name)});
}

void pop_range(const void* domain) {
  std::vector<PushedRange>& pushed = pushed_ranges();
  const auto last = std::find_if(pushed.rbegin(), pushed.rend(),
                                 [&](const PushedRange& one) { return one.domain == domain; });
  if (last == pushed.rend()) return;
  // The thread may have made its first CUDA call inside the range.
  last->range.thread = number_of_this_thread();
  finish_range(last->range);
  pushed.erase(last.base() - 1);
}

std::uint64_t start_range(std::string_view name) {
  const NamedRange range = begin_range(name);
  RangeTables& tables = range_tables();
  const std::lock_guard<std::mutex> lock(tables.mutex);
  if (tables.started.size() == kMostOpenRanges) tables.started.erase(tables.started.begin());
  tables.started[++tables.last_id] = range;
  return tables.last_id;
}

void end_range(std::uint64_t id) {
  RangeTables& tables = range_tables();
  std::unique_lock<std::mutex> lock(tables.mutex);
  const auto started = tables.started.extract(id);
  lock.unlock();
  if (started) finish_range(started.mapped());
}

const char* lasting_copy(std::string_view text) {
  RangeTables& tables = range_tables();
  const std::string kept(text.substr(0, kLongestRangeName));
  const std::lock_guard<std::mutex> lock(tables.mutex);
  if (tables.texts.size() >= kMostNamesOrSites && tables.texts.count(kept) == 0) return nullptr;
  return tables.texts.insert(kept).first->c_str();
}

}  // namespace jx::inject
