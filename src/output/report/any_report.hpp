#pragma once

#include <variant>

#include "output/report/check_report.hpp"
#include "output/report/compare_report.hpp"
#include "output/report/doctor_report.hpp"
#include "output/report/scenario_report.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

using AnyReport = std::variant<BenchReport, SweepReport, ScenarioReport, TraceReport, CheckReport,
                               CompareReport, DoctorReport>;

/// Throws InputError.
AnyReport read_any_report(const Json& document);

std::string kind_of(const AnyReport& report);
const Machine& machine_of(const AnyReport& report);
bool is_complete(const AnyReport& report);

/// The document has the keys that this release knows, in this release's order.
Json document_of(const AnyReport& report);

}  // namespace jx
