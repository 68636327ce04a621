// How long it takes to connect to a monitor and read its present values.
#pragma once

namespace blomers::bench {

/// Prints the three medians, in milliseconds. The ports are on loopback.
void print_latencies(int agent, int gmond, int exporter);

}  // namespace blomers::bench
