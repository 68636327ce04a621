// Records the pool's use, and answers "pool.use" with it.
#pragma once

#include "scheduler/history/history_copy.hpp"
#include "scheduler/history/pool_use.hpp"

namespace blomers::service {

class PoolHistory {
 public:
  PoolHistory(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool,
              HistoryCopy& copy, bool records);

  PoolUse now() const;

 private:
  void sample();
  void answer(const wire::Call& call);

  const Clock& clock_;
  nodes::LivePool& pool_;
  HistoryCopy& copy_;
  std::array<reports::Columns, PoolUse::names.size()> columns_;
  Instant sampled_;
  wire::Timer timer_;
};

}  // namespace blomers::service
