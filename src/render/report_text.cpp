#include "render/report_text.hpp"

#include "base/format.hpp"
#include "render/bench_text.hpp"
#include "render/check_text.hpp"
#include "render/doctor_text.hpp"
#include "render/scenario_text.hpp"
#include "render/trace_text.hpp"

namespace jx {

std::string render_text(const Json& document, bool colour) {
  const std::string kind = report_kind(document);
  Page page(colour);
  if (kind == BenchConfig::kKind) {
    write_bench(page, document.as<BenchReport>());
  } else if (kind == ScenarioConfig::kKind) {
    write_scenarios(page, document.as<ScenarioReport>());
  } else if (kind == TraceConfig::kKind) {
    write_trace(page, document.as<TraceReport>());
  } else if (kind == CheckConfig::kKind) {
    write_check(page, document.as<CheckReport>());
  } else if (kind == DoctorConfig::kKind) {
    write_doctor(page, document.as<DoctorReport>());
  } else {
    document.fail(strf("this jetson-xfer does not know reports of kind '{}'", kind));
  }
  return page.text();
}

}  // namespace jx
