#pragma once

#include "output/render/page.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// The parts of a bench's text that describe the user's own engine, or their traced loop.

void write_engine_times(Page& page, const EngineTimes& times);

/// The file, its TensorRT, its tensors, and what became of each output.
std::string engine_sentences(const BenchConfig& config);

std::string loop_sentence(const BenchConfig& config);

}  // namespace jx
