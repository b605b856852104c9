#pragma once

#include "output/render/formats.hpp"
#include "output/render/page.hpp"

namespace jx {

/// Groups come in the order in which each kind first appears.
std::vector<std::vector<const Shown*>> by_kind(const std::vector<Shown>& reports);

/// A column for each of several reports of one kind, and what each was made on. For a terminal,
/// columns that do not fit go in further tables.
void write_side_by_side(Page& page, const std::vector<const Shown*>& reports, bool for_terminal);

}  // namespace jx
