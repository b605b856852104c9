#pragma once

#include "commands/scenario/plan.hpp"

namespace jx {

/// What a run can show.
enum class Symptom { WrongData, CudaError, Crash, Wait };

template <>
struct EnumNames<Symptom> {
  static constexpr const char* kWhat = "symptom";
  static std::vector<std::string> names() { return {"wrong-data", "cuda-error", "crash", "wait"}; }
};

/// Every finding that a script may expect.
const std::vector<std::string>& finding_ids();

/// Whether the finding could be the cause of the symptom.
bool can_cause(const std::string& finding, Symptom symptom);

/// A shorter wait than this is not worth a finding.
constexpr double kNoticeableWaitUs = 1000;

/// The finding that it would be if op `call` waited for the kernel of op `kernel`. Predictions and
/// measurements share this, and differ only in how they learn of the wait.
std::optional<std::string> finding_for_wait(const Plan& plan, std::size_t call, std::size_t kernel);

}  // namespace jx
