// The rival: it starts any ready task on any free core.
#pragma once

#include "bench/real_end/workload.hpp"

namespace blomers::real_end {

/// The order in which it tries the nodes: fastest first if speeds are given, and otherwise by name.
std::vector<std::size_t> preferred_nodes(const Workload& workload);

/// Takes steps in the order of the job files, as xargs and make do, and keeps no room for a wide one.
class Greedy {
 public:
  struct Start {
    std::size_t step = 0;
    std::size_t node = 0;
    Seconds takes{0};
  };

  /// `workload` must outlive it.
  explicit Greedy(const Workload& workload);

  /// All that can start at this time from the beginning.
  std::vector<Start> start(Seconds now);
  void end(const Start& started);
  bool finished() const { return ended_ == states_.size(); }

 private:
  enum class State { waiting, running, ended };

  const Workload& workload_;
  std::vector<std::size_t> nodes_;
  std::vector<int> held_;
  std::vector<State> states_;
  std::size_t ended_ = 0;
};

/// In virtual time, where starting a task costs it nothing.
Seconds greedy_makespan(const Workload& workload);

}  // namespace blomers::real_end
