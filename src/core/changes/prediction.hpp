#pragma once

#include "core/analysis/loop_summary.hpp"
#include "core/analysis/trace_summary.hpp"

namespace jx {

// What `trace` predicts for its main loop. docs/report.schema.json says what each key means.

/// A rate of the untraced program.
struct PredictedRate {
  double fps = 0;
  double fps_low = 0;
  double fps_high = 0;
  // These two are for a loop that its input paces, whose rate no change can raise.
  std::optional<double> headroom_fps = {};
  std::optional<double> latency_us = {};
};

/// A change, in words.
struct ChangeAdvice {
  std::string id;
  std::optional<std::string> file;
  std::optional<int> line;
  std::optional<Direction> direction;
  std::string what;
  std::string hazard;
  std::vector<std::string> obstacles;
  std::vector<std::string> example;
};

struct PredictedChange : ChangeAdvice, PredictedRate {
  bool is_worthwhile = false;
};

struct UnpredictedChange : ChangeAdvice {
  std::string why;
  /// The low end of a range that is too wide to give, where even that is worth having.
  std::optional<double> at_least_fps = {};
};

struct CombinedChanges : PredictedRate {
  std::vector<std::string> ids;
  Limit limit = Limit::Cpu;
};

struct RatePrediction {
  std::optional<std::string> why_none;
  std::optional<double> replayed_fps;  ///< With no edit, and the tracer's overhead left in.
  std::optional<PredictedRate> untraced;
  std::optional<CombinedChanges> together;
  std::vector<UnpredictedChange> unpredicted;
};

void map_json(Json& json, PredictedRate& rate);
void map_json(Json& json, ChangeAdvice& advice);
void map_json(Json& json, PredictedChange& change);
void map_json(Json& json, UnpredictedChange& change);
void map_json(Json& json, CombinedChanges& combined);
void map_json(Json& json, RatePrediction& prediction);

}  // namespace jx
