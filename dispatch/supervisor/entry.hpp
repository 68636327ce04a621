// What "blomers" does when an engine starts it with `supervisor_flag`.
#pragma once

#include <span>

namespace blomers::dispatch {

/// `arguments` follow the flag. Gives the exit status.
///
///     check SPOOL   succeeds if this program speaks the same messages, and can make the spool
///     relay SPOOL   joins standard input and output to the spool's supervisor
///     batch SPOOL   runs the one attempt that standard input asks for
int supervisor_main(std::span<char*> arguments);

}  // namespace blomers::dispatch
