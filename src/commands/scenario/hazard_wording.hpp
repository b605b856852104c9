#pragma once

#include "commands/scenario/plan.hpp"
#include "core/graph/hazard.hpp"

namespace jx {

/// The hazard and its cheapest fix, in the script's own names. `other` is its earlier step, if any.
Prediction word_hazard(const Hazard& hazard, const Plan& plan, const Step& step, const Step* other);

/// `id` is one that finding_for_wait gave.
Prediction word_wait(const std::string& id, const Plan& plan, const Step& step, const Step& launch);

/// `echo` is the step that is likely to return the error, if any follows.
Prediction word_fault(const Plan& plan, const Step& launch, const Step* echo);

}  // namespace jx
