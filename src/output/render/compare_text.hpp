#pragma once

#include "output/render/page.hpp"
#include "output/report/compare_report.hpp"

namespace jx {

void write_compare(Page& page, const CompareReport& report);

/// "power mode: 15W (mode 0), now MAXN (mode 2)".
std::string difference_phrase(const Difference& difference);

/// The row's verdict and all that supports it, without its name.
std::string row_sentence(const CompareRow& row);

/// At most `most` rows in their order, and of more those that matter most to the gate.
std::vector<const CompareRow*> rows_that_matter(const CompareReport& report, std::size_t most);

}  // namespace jx
