#pragma once

#include "core/changes/change_catalogue.hpp"
#include "core/changes/setting.hpp"
#include "core/model/device_traits.hpp"

namespace jx {

/// A change that could be made to the loop, as an edit of its steps.
struct Offer {
  ChangeId id;
  const char* variant = "";
  std::uint32_t path = 0;
  std::function<void(Reel&, const Setting&)> edit = {};
  std::vector<std::uint32_t> other_paths = {};  ///< Where else it has to be made.
  double count = 0;                             ///< Of the calls in a frame that it is about.
  std::optional<Direction> direction = {};
  std::vector<std::pair<Remark, std::uint32_t>> obstacles = {};  ///< Each with its path.
  std::optional<Remark> no_figure = {};                          ///< Why it cannot be predicted.
  WantedCosts wanted = {};
};

/// What the offers go by.
struct TracedLoop {
  const Reels& reels;
  const Index& index;
  double frame_us;
  DeviceTraits device;
  bool timed_by_events;
  bool shares_stream;
};

/// Puts the offer on the path with the greatest figure, and lists the rest.
void place_offer(const Sums<std::uint32_t>& paths, Offer& offer);

/// Adds the paths that the loop is held on in most frames, other than to fetch its result.
void add_waits_as_obstacles(const Reels& reels, Remark remark, bool (*counts)(const ReelStep&),
                            Offer& offer);

/// Those that apply, in the order in which their edits are made.
std::vector<Offer> offers_for(const TracedLoop& loop);

// Each of these adds its offers, if the change applies.
void offer_allocate_once(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_drop_sync(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_batch_copies(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_narrower_result(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_pin(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_graph(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_overlap(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_own_stream(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_faster_line(const TracedLoop& loop, std::vector<Offer>& offers);
void offer_faster_gpu(const TracedLoop& loop, std::vector<Offer>& offers);

/// The thread's time in a frame on each path, less what its calls there can explain.
Sums<std::uint32_t> computing_us(const Reels& reels);

/// Whether another loop of the process runs kernels that leave no room for this one's.
bool others_fill_gpu(const TracedLoop& loop);

}  // namespace jx
