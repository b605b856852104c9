#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// What `report` prints for a report that has been saved.
template <class Report>
std::string saved_text_of(const Report& report) {
  return render({{"a", read_any_report(Json::parse(to_json(report).dump()))}}, Format::Text, false);
}

}  // namespace jx
