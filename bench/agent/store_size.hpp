// What the state folder grows to, with real subagents and a real store on a simulated clock.
#pragma once

namespace blomers::bench {

/// Prints the megabytes after a day on which the top processes keep changing, after an ordinary day, and
/// after a year.
void print_store_sizes();

}  // namespace blomers::bench
