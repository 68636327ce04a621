// Models the machines: tasks advance, share cores with outside load, and die in outages.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scheduler/queue/state/jobs/queued_job.hpp"
#include "simulation/workloads/scenario.hpp"

namespace blomers::simulation {

struct Process {
  queue::JobId job = 0;
  std::string task;
  std::vector<std::size_t> machines;
  int cores = 1;    ///< on each
  Seconds left{0};  ///< at speed 1
};

struct Overload {
  int episodes = 0;  ///< how often a machine went past the ceiling while it ran our tasks
  Seconds time{0};   ///< summed over the machines
};

/// A machine that is asked for more than all its cores slows everything on it alike. The virtual functions
/// are that model, which real processes may replace.
class Cluster {
 public:
  struct Exits {
    std::vector<Process> ended;
    std::vector<Process> killed;
  };

  /// `scenario` must outlive it.
  explicit Cluster(const Scenario& scenario);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  virtual void start(Process process);

  /// When a task next ends, a machine fails or returns, or outside load changes. May be infinite.
  virtual Seconds next_change() const;
  /// `time` must not be past `next_change()`.
  Exits advance_to(Seconds time);

  const Scenario& scenario() const { return scenario_; }
  bool is_up(std::size_t machine) const;
  bool idle() const { return processes_.empty(); }
  /// The most cores that our tasks leave on any machine that is up.
  int most_free_cores() const;
  const std::vector<Process>& processes() const { return processes_; }
  const Overload& overload() const { return overload_; }

 protected:
  Seconds now() const { return now_; }

 private:
  struct State {
    int held = 0;
    std::size_t outage = 0;  ///< the first that has not ended
    bool overloaded = false;
  };

  /// The share of its cores that is asked for now, by others and by us.
  virtual double use(std::size_t machine) const;
  /// Subtracts from each process the work that it does in the next `span`.
  virtual void work(Seconds span, std::span<Process> processes);
  double rate(const Process& process) const;
  void count_overload(Seconds span);

  const Scenario& scenario_;
  bool shared_;  ///< whether any machine has outside load
  Seconds now_{0};
  std::vector<State> states_;
  std::vector<Process> processes_;
  Overload overload_;
};

}  // namespace blomers::simulation
