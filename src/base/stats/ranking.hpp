#pragma once

#include <vector>

namespace jx {

/// One contender's timings: a list of samples for each process, in the order measured.
using RunSamples = std::vector<std::vector<double>>;

std::vector<double> pooled(const RunSamples& runs);

/// Whether `slow` is slower than `fast` by more than the noise, and by at least 2%.
///
/// Frames of one process agree with each other far better than two processes do, so the noise is
/// judged on run medians. Contenders take turns inside each process, so the medians are paired.
/// A single run is cut into consecutive blocks, which is the best that it allows.
bool clearly_slower(const RunSamples& slow, const RunSamples& fast);

/// Ranks by median, as in sport: 1, 1, 3. A contender ties with the first of the group before it
/// unless it is clearly slower.
std::vector<int> rank_with_ties(const std::vector<RunSamples>& contenders);

}  // namespace jx
