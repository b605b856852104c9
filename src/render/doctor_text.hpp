#pragma once

#include "base/json.hpp"
#include "render/page.hpp"

namespace jx {

void write_doctor(Page& page, const Json& document);

}  // namespace jx
