#include "simulation/cluster.hpp"

#include <algorithm>

#include "planner/model/problem.hpp"

namespace blomers::simulation {
namespace {

/// What rounding may leave of a task that has ended.
constexpr Seconds residue{1e-5};

}  // namespace

Cluster::Cluster(const Scenario& scenario)
    : scenario_(scenario),
      shared_(std::ranges::any_of(scenario.machines,
                                  [](const Machine& machine) { return !machine.outside.empty(); })),
      states_(scenario.machines.size()) {}

void Cluster::start(Process process) {
  for (const std::size_t machine : process.machines) states_[machine].held += process.cores;
  processes_.push_back(std::move(process));
}

bool Cluster::is_up(std::size_t machine) const {
  const std::vector<Outage>& outages = scenario_.machines[machine].outages;
  return states_[machine].outage == outages.size() || now_ < outages[states_[machine].outage].begin;
}

int Cluster::most_free_cores() const {
  int most = 0;
  for (std::size_t machine = 0; machine < states_.size(); ++machine) {
    if (is_up(machine))
      most = std::max(most, scenario_.machines[machine].node.total.cores - states_[machine].held);
  }
  return most;
}

double Cluster::use(std::size_t machine) const {
  const Machine& entry = scenario_.machines[machine];
  return entry.outside_at(scenario_.sample_at(now_)) +
         static_cast<double>(states_[machine].held) / entry.node.total.cores;
}

double Cluster::rate(const Process& process) const {
  double slowest = model::unlimited;
  for (const std::size_t machine : process.machines)
    slowest = std::min(slowest, scenario_.machines[machine].node.speed / std::max(use(machine), 1.0));
  return slowest;
}

void Cluster::work(Seconds span, std::span<Process> processes) {
  for (Process& process : processes) process.left -= span * rate(process);
}

Seconds Cluster::next_change() const {
  Seconds next = shared_ ? scenario_.sample_time(scenario_.sample_at(now_) + 1) : Seconds{model::never};
  for (const Process& process : processes_) next = std::min(next, now_ + process.left / rate(process));
  for (std::size_t machine = 0; machine < states_.size(); ++machine) {
    const std::vector<Outage>& outages = scenario_.machines[machine].outages;
    if (states_[machine].outage == outages.size()) continue;
    const Outage& outage = outages[states_[machine].outage];
    next = std::min(next, is_up(machine) ? outage.begin : outage.end);
  }
  return next;
}

void Cluster::count_overload(Seconds span) {
  for (std::size_t machine = 0; machine < states_.size(); ++machine) {
    State& state = states_[machine];
    const bool overloaded = state.held > 0 && use(machine) > scenario_.ceiling + 1e-6;
    if (overloaded && !state.overloaded) ++overload_.episodes;
    if (overloaded) overload_.time += span;
    state.overloaded = overloaded;
  }
}

Cluster::Exits Cluster::advance_to(Seconds time) {
  if (time > now_) count_overload(time - now_);
  work(time - now_, processes_);
  now_ = time;
  for (std::size_t machine = 0; machine < states_.size(); ++machine) {
    const std::vector<Outage>& outages = scenario_.machines[machine].outages;
    std::size_t& outage = states_[machine].outage;
    while (outage < outages.size() && outages[outage].end <= now_) ++outage;
  }

  Exits exits;
  std::erase_if(processes_, [&](const Process& process) {
    const bool ended = process.left <= residue;
    if (!ended && std::ranges::all_of(process.machines, [&](std::size_t machine) { return is_up(machine); }))
      return false;
    for (const std::size_t machine : process.machines) states_[machine].held -= process.cores;
    (ended ? exits.ended : exits.killed).push_back(process);
    return true;
  });
  return exits;
}

}  // namespace blomers::simulation
