#pragma once

namespace jx {

/// From here on SIGINT and SIGTERM only set a flag, so that work can end with a report.
void catch_interrupts();

bool interrupted();

}  // namespace jx
