#pragma once

#include "output/render/page.hpp"

namespace jx {

/// The page's answer in a box, then `charts`, which is HTML, and then the rest of the page.
std::string html_of_page(const Page& page, const std::string& charts);

}  // namespace jx
