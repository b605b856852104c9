#pragma once

#include "render/page.hpp"
#include "report/doctor_report.hpp"

namespace jx {

void write_doctor(Page& page, const DoctorReport& report);

}  // namespace jx
