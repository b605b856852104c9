#include "render/sweep_text.hpp"

#include "render/envelope_text.hpp"

namespace jx {

void write_sweep(Page& page, const SweepReport& report) {
  write_findings(page, report.findings);
  page.paragraph("Measured on " + machine_phrase(report.machine) + ".");
}

}  // namespace jx
