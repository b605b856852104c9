#pragma once

namespace jx {

/// From here on SIGINT and SIGTERM only set a flag, so that work can end with a report.
void catch_interrupts();

bool interrupted();

/// Whether the interrupt was Ctrl-C, which every process in the foreground group got too.
bool interrupted_from_terminal();

/// For a command to which an interrupt is a normal end, and that has more to do.
void forget_interrupt();

}  // namespace jx
