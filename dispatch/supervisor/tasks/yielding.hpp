// Makes processes give way to all other work on their machine, with no privilege.
#pragma once

#include <sys/types.h>

namespace blomers::dispatch {

/// Gives this process, and all that it starts, the idle classes for the processor and the disk, and makes
/// them the first victims when memory runs out. It begins a new session. None of this can be undone.
void begin_yielding();

/// A priority counts only within a scheduling group, and with autogroup each session is one. This lowers
/// the group of that process. False if it must be tried again: the kernel allows ten changes a second on
/// the whole machine.
bool lower_session_priority(pid_t member);

}  // namespace blomers::dispatch
