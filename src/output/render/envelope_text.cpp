#include "output/render/envelope_text.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {

std::string machine_phrase(const Machine& machine) {
  const Board& board = machine.board;
  std::string gpu = machine.gpu.value_or("an unknown GPU");
  if (board.model) gpu = strf("{} ({})", *board.model, gpu);
  if (!machine.integrated.value_or(true)) gpu += " (a discrete GPU, not a Jetson)";
  std::vector<std::string> parts = {gpu};
  if (board.jetpack) parts.push_back("JetPack " + *board.jetpack);
  if (machine.cuda_runtime) parts.push_back("CUDA " + *machine.cuda_runtime);
  if (const auto& mode = board.power_mode) {
    parts.push_back("power mode " + mode->name.value_or(std::to_string(mode->id)));
  }
  if (board.clocks_locked) {
    parts.emplace_back(*board.clocks_locked ? "clocks locked" : "clocks not locked");
  }
  if (board.from_copy && (board.power_mode || board.clocks_locked)) {
    parts.back() += " when the board's files were copied";
  }
  return join(parts, ", ");
}

void write_findings(Page& page, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    const Tone tone = finding.severity == Severity::Error     ? Tone::Bad
                      : finding.severity == Severity::Warning ? Tone::Strong
                                                              : Tone::Plain;
    const char* basis = finding.basis == Basis::Rule ? "By rule, not measured: " : "";
    page.paragraph(strf("{}{} {}", basis, finding.message, finding.advice), tone);
    page.gap();
  }
}

}  // namespace jx
