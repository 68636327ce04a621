#include "bench/proof/real_cluster.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <thread>

#include "core/error.hpp"

namespace blomers::simulation {
namespace {

constexpr Seconds look_period = sample_period / 4;
constexpr Seconds trace_span = std::chrono::days{4};

/// A load comes in slices of 20 ms, so one period alone is too coarse to judge by.
constexpr std::size_t periods_judged = 3;

std::string trace_of(const Scenario& scenario, const Machine& machine) {
  std::string csv = "timestamp,value\n";
  for (std::size_t sample = scenario.sample_at(Seconds{0}); sample < scenario.sample_at(trace_span); ++sample)
    csv += fmt::format("{},{:.2f}\n", format_timestamp(scenario.origin + scenario.sample_time(sample)),
                       100 * machine.outside_at(sample));
  return csv;
}

std::string real_time(Seconds time) {
  return fmt::format("{:.3f}s", std::max(time.count() / RealCluster::speed_up, 0.1));
}

std::string real_cores(double share) {
  return fmt::format("{:.5f}cores", share * RealCluster::machine_size);
}

}  // namespace

Seconds RealCluster::Load::take_processor_time() {
  const std::string id = std::to_string(child_.id());
  std::error_code gone;
  std::chrono::nanoseconds total{0};
  for (std::filesystem::directory_iterator thread("/proc/" + id + "/task", gone), end; !gone && thread != end;
       thread.increment(gone)) {
    std::int64_t ran = 0;
    if (thread->path().filename() != id) std::ifstream(thread->path() / "schedstat") >> ran;
    total += std::chrono::nanoseconds{ran};
  }
  const Seconds before = std::exchange(taken_, std::max<Seconds>(taken_, total));
  return taken_ - before;
}

bool RealCluster::Load::has_ended() {
  if (child_.running()) return false;
  if (child_.wait() != 0) throw Error("blomers load failed: " + child_.errors());
  return true;
}

RealCluster::RealCluster(Scenario& scenario, std::string program)
    : Cluster(scenario),
      scenario_(scenario),
      program_(std::move(program)),
      meters_(scenario.machines.size()) {
  for (const Machine& machine : scenario.machines) {
    const std::string trace = folder_.write(machine.node.name + ".csv", trace_of(scenario, machine));
    owners_.emplace_back(std::vector<std::string>{program_, "load", "--cpu", real_cores(1), "--trace", trace,
                                                  "--period", real_time(trace_span)},
                         owners_.size());
  }
  std::this_thread::sleep_for(look_period / speed_up);
  for (Load& owner : owners_) owner.take_processor_time();
  origin_ = period_start_ = system_clock().monotonic();
}

void RealCluster::start(Process process) {
  const model::Node& node = scenario_.machines[process.machines.front()].node;
  const std::vector<std::string> arguments{
      program_,     "load",
      "--cpu",      real_cores(static_cast<double>(process.cores) / node.total.cores),
      "--duration", real_time(process.left / node.speed)};
  tasks_.try_emplace({process.job, process.task}, arguments, process.machines.front());
  Cluster::start(std::move(process));
}

Seconds RealCluster::next_change() const {
  return (std::floor(now() / look_period) + 1) * look_period;
}

void RealCluster::work(Seconds span, std::span<Process> processes) {
  std::this_thread::sleep_for(origin_ + (now() + span) / speed_up - system_clock().monotonic());
  if (now() + span < next_change() - Seconds{1e-6}) return;
  for (Process& process : processes) {
    const auto task = tasks_.find({process.job, process.task});
    meters_[task->second.machine()].ours += task->second.take_processor_time();
    if (!task->second.has_ended()) continue;
    process.left = {};
    tasks_.erase(task);
  }
  if (scenario_.sample_at(next_change()) > scenario_.sample_at(now())) close_period();
}

void RealCluster::close_period() {
  const Instant end = system_clock().monotonic();
  const Seconds capacity = (end - std::exchange(period_start_, end)) * machine_size;
  for (Load& owner : owners_) {
    const double outside = owner.take_processor_time() / capacity;
    if (owner.has_ended()) throw Error("the run outlasted its outside load");
    scenario_.machines[owner.machine()].outside.at(scenario_.sample_at(now())) =
        static_cast<float>(std::min(outside, 1.0));
    Meter& meter = meters_[owner.machine()];
    meter.shares.push_back(outside + std::exchange(meter.ours, {}) / capacity);
    if (meter.shares.size() > periods_judged) meter.shares.pop_front();
  }
}

double RealCluster::use(std::size_t machine) const {
  const std::deque<double>& shares = meters_[machine].shares;
  return std::accumulate(shares.begin(), shares.end(), 0.0) / periods_judged;
}

}  // namespace blomers::simulation
