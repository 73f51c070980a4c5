#pragma once

#include <exception>

namespace lanewise {

// Ctrl-C, SIGTERM or SIGHUP arrived. Not an Error, so that no case takes it for its own failure.
struct Interrupted : std::exception {};

// From now on, those signals are noted instead of ending the process.
void defer_interrupts();

void throw_if_interrupted();

// Ends the process by the signal noted, if there was one, so that a calling shell stops too.
void finish_interrupt();

}  // namespace lanewise
