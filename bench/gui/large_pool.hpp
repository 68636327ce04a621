// Answers as the scheduler of a large pool would, with made-up values that change at each request.
#pragma once

namespace blomers::bench {

constexpr int node_count = 1000;
constexpr int task_count = 10'000;

/// Logs "listening on HOST:PORT", and serves until it is ended.
void serve_large_pool();

}  // namespace blomers::bench
