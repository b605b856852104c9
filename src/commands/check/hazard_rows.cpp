#include "commands/check/hazard_rows.hpp"

#include <tuple>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "commands/check/hazard_words.hpp"

namespace jx {
namespace {

/// For the ways in which the CPU touches memory, how much each says; otherwise 0. A store is first
/// seen as a read, so one pair of lines may show several.
int weight_as_touch(HazardKind kind) {
  if (kind == HazardKind::ManagedTouchedWhileBusy) return 3;
  return kind == HazardKind::HostWriteInFlight ? 2 : kind == HazardKind::HostReadInFlight ? 1 : 0;
}

struct Pair {
  CheckRow row;
  int weight = 0;
  bool is_python = false;
  /// By process and earlier call. One line may fault at several instructions on one occasion.
  std::map<std::pair<std::size_t, std::uint32_t>, std::uint64_t> counts;
};

/// Its kind, unless that is a touch; the earlier line; the later line.
using PairKey = std::tuple<std::string, std::string, std::string>;

void merge(Pair& kept, const Pair& more) {
  if (std::tie(more.row.certainty, more.weight) > std::tie(kept.row.certainty, kept.weight) ||
      kept.counts.empty()) {
    kept.row = more.row;
    kept.weight = more.weight;
  }
  kept.is_python = kept.is_python || more.is_python;
  for (const auto& count : more.counts) {
    kept.counts[count.first] = std::max(kept.counts[count.first], count.second);
  }
}

bool is_in_thread_pool(const Place& place) {
  const auto libraries = {"libtorch", "libopencv", "cv2", "libopenblas", "libscipy_openblas"};
  return !place.file && std::any_of(libraries.begin(), libraries.end(), [&](const char* library) {
    return starts_with(place.module, library);
  });
}

/// A library shares a large operation among threads, and only one of them has the Python line.
void fold_helper_threads(std::map<PairKey, Pair>& pairs) {
  for (auto helper = pairs.begin(); helper != pairs.end();) {
    const auto has_its_line = [&](const auto& other) {
      return other.second.is_python && other.second.weight > 0 &&
             std::get<1>(other.first) == std::get<1>(helper->first);
    };
    const bool is_helper = helper->second.weight > 0 && is_in_thread_pool(helper->second.row.place);
    const auto owner =
        is_helper ? std::find_if(pairs.begin(), pairs.end(), has_its_line) : pairs.end();
    if (owner == pairs.end()) {
      ++helper;
      continue;
    }
    helper->second.row.place = owner->second.row.place;
    merge(owner->second, helper->second);
    helper = pairs.erase(helper);
  }
}

}  // namespace

std::vector<CheckRow> hazard_rows(const std::deque<RecordedProcess>& processes) {
  std::map<PairKey, Pair> pairs;
  for (std::size_t index = 0; index < processes.size(); ++index) {
    for (const auto& numbered : processes[index].sightings) {
      const HazardSighting& seen = numbered.second;
      const Pair pair{word_sighting(seen, processes[index]),
                      weight_as_touch(seen.kind),
                      processes[index].sites[seen.site].python,
                      {{{index, weight_as_touch(seen.kind) > 0 && !seen.others.empty()
                                    ? seen.others.front().site
                                    : seen.site},
                        seen.count}}};
      merge(pairs[{pair.weight > 0 ? "" : pair.row.finding, place_name(pair.row.other),
                   place_name(pair.row.place)}],
            pair);
    }
  }
  fold_helper_threads(pairs);
  std::vector<CheckRow> rows;
  for (const auto& keyed : pairs) {
    CheckRow row = keyed.second.row;
    row.count = 0;
    for (const auto& count : keyed.second.counts) row.count += count.second;
    row.id = trim(join({row.finding, place_name(row.place), place_name(row.other)}, " "));
    rows.push_back(row);
  }
  sort_by(rows, [](const CheckRow& row) {
    return std::make_tuple(row.certainty != Certainty::Certain,
                           row.finding == name_of(HazardKind::LateError), row.place.file,
                           row.place.line, row.id);
  });
  return rows;
}

}  // namespace jx
