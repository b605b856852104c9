#pragma once

namespace jx {

/// From here on SIGINT, SIGTERM and a hang-up only set a flag, so that work can end with a report.
/// Under nohup, a hang-up stays ignored.
void catch_interrupts();

/// Those signals end the process again.
void stop_catching_interrupts();

/// From here on a write to a closed pipe, or past `ulimit -f`, fails and does not end the process.
/// A program that we start gets these signals as we got them.
void survive_failed_writes();

/// An ssh connection with no terminal sends no signal as it drops, and only closes our output. Five
/// seconds after this has first seen that, it counts as a hang-up. The delay lets a short program
/// finish behind `| head`.
void watch_for_closed_output();

bool interrupted();

/// Whether the interrupt was Ctrl-C, which every process in the foreground group got too.
bool interrupted_from_terminal();

/// How often SIGINT has come. A further one, unlike a hang-up, says that the user will not wait.
int sigint_count();

/// For a command to which an interrupt is a normal end, and that has more to do.
void forget_interrupt();

}  // namespace jx
