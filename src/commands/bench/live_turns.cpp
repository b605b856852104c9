#include "commands/bench/live_turns.hpp"

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "commands/bench/turns.hpp"
#include "core/model/turn_table.hpp"

namespace jx {
namespace {

using injection::TurnTable;

double time_frame(FrameTimer& timer, TurnTable::Figure figure) {
  if (figure == TurnTable::Figure::Frame) return timer.whole_frame().length_us;
  const ShortFrame frame = timer.short_frame();
  return figure == TurnTable::Figure::Consumed ? frame.consumed_us : frame.delivered_us;
}

}  // namespace

bool join_live_comparison(BenchConfig& config) {
  TurnTable* table = TurnTable::of_this_process();
  if (table == nullptr) return false;
  table->is_paced = config.fps.has_value();
  table->is_bench = true;
  config.runs = 1;
  if (table->figure != TurnTable::Figure::Frame) {
    config.inference_us = 0;
    config.network.reset();
  }
  return true;
}

void take_live_turns_if_asked(Pipeline& pipeline, const Verifier& verifier,
                              std::vector<Route> routes, const RunHooks& hooks) {
  TurnTable* table = TurnTable::of_this_process();
  if (table == nullptr) return;
  sort_by(routes, [](const Route& route) { return strategy_lingers(route.strategy); });
  std::vector<std::string> ids;
  ids.reserve(routes.size());
  for (const Route& route : routes) ids.push_back(route.id());
  join(ids, " ").copy(table->row_ids.data(), table->row_ids.size());

  RouteSamples samples;
  std::optional<FrameTimer> timer;
  int slot = 0;
  while (table->wait_for_turn()) {
    const Route& route = routes.at(table->row);
    if (std::exchange(samples.id, route.id()) != route.id()) {
      hooks.tell("timing " + route.id());
      timer.reset();
      timer.emplace(pipeline.open(route, 0), route.payload, verifier, hooks, slot, samples);
    }
    for (std::uint32_t i = 0; i < table->frames; ++i)
      table->frame_us.at(i) = time_frame(*timer, table->figure);
    slot = timer->next_slot();
  }
  throw Error(Exit::NoVerdict, "the comparison is over");
}

}  // namespace jx
