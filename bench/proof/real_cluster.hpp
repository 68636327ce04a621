// A cluster of real processes in real time: every task, and each machine's owner, is a `blomers load`.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "simulation/cluster.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::simulation {

/// A machine is a small share of one processor, and its use is the processor time that the kernel
/// charges to its processes. Tasks end when their processes do.
class RealCluster final : public Cluster {
 public:
  static constexpr double machine_size = 0.05;  ///< in real processors
  static constexpr double speed_up = 1200;      ///< an hour takes three seconds

  /// As each period ends, its outside load in `scenario` is replaced by what was measured.
  RealCluster(Scenario& scenario, std::string program);

  void start(Process process) override;
  Seconds next_change() const override;

 private:
  class Load {
   public:
    Load(const std::vector<std::string>& arguments, std::size_t machine)
        : child_(arguments), machine_(machine) {}

    /// Since the last call. Without the main thread: at this scale, loading the program would be a burst.
    Seconds take_processor_time();
    /// Throws if it failed.
    bool has_ended();
    std::size_t machine() const { return machine_; }

   private:
    test::Process child_;
    std::size_t machine_;
    Seconds taken_{0};
  };

  struct Meter {
    Seconds ours{0};            ///< of processor time in this period
    std::deque<double> shares;  ///< all use in each of the latest periods
  };

  void work(Seconds span, std::span<Process> processes) override;
  double use(std::size_t machine) const override;
  void close_period();

  Scenario& scenario_;
  std::string program_;
  test::ScratchFolder folder_;
  std::list<Load> owners_;
  std::map<std::pair<queue::JobId, std::string>, Load> tasks_;
  std::vector<Meter> meters_;
  Instant origin_;
  Instant period_start_;
};

}  // namespace blomers::simulation
