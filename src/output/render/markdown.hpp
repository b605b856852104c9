#pragma once

#include "output/render/page.hpp"

namespace jx {

/// CommonMark with GitHub's tables, which GitLab and Discourse forums also read. No text of the
/// page becomes markup, a link or a mention.
std::string markdown_of(const Page& page);

}  // namespace jx
