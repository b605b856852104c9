#include "output/render/report_text.hpp"

#include "output/render/bench_text.hpp"
#include "output/render/check_text.hpp"
#include "output/render/compare_text.hpp"
#include "output/render/doctor_text.hpp"
#include "output/render/scenario_text.hpp"
#include "output/render/sweep_text.hpp"
#include "output/render/trace_text.hpp"

namespace jx {
namespace {

struct Writer {
  Page& page;

  void operator()(const BenchReport& report) const { write_bench(page, report); }
  void operator()(const SweepReport& report) const { write_sweep(page, report); }
  void operator()(const ScenarioReport& report) const { write_scenarios(page, report); }
  void operator()(const TraceReport& report) const { write_trace(page, report); }
  void operator()(const CheckReport& report) const { write_check(page, report); }
  void operator()(const CompareReport& report) const { write_compare(page, report); }
  void operator()(const DoctorReport& report) const { write_doctor(page, report); }
};

}  // namespace

void write_report(Page& page, const AnyReport& report) {
  std::visit(Writer{page}, report);
}

}  // namespace jx
