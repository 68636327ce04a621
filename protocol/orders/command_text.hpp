// Turns a task's umask, files for its streams and shell into text for /bin/sh, so that every engine has them.
#pragma once

#include "protocol/orders/order.hpp"

namespace blomers::orders {

/// Expands the patterns in the names of the order's input, output and errors: %j or %A (the job's ID), %a
/// (the index), %x (the job's name), %t (the task's), %N (the node), %u (the user), %% and "{X}" or "${X}" (a
/// variable). A width, as in %4a, pads a number with zeros. Anything else stays as it is.
void expand_stream_patterns(Order& order, const model::Job& job, const model::Task& task, int index);

/// Puts before the order's command what sets up its umask and streams, and has the task's shell run it.
void wrap_command(Order& order, const model::Job& job);

}  // namespace blomers::orders
