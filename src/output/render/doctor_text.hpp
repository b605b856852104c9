#pragma once

#include "output/render/page.hpp"
#include "output/report/doctor_report.hpp"

namespace jx {

void write_doctor(Page& page, const DoctorReport& report);

}  // namespace jx
