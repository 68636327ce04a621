#include "simulation/workloads/machines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simulation/workloads/distributions.hpp"

namespace blomers::simulation {
namespace {

constexpr Seconds load_history = std::chrono::weeks{1};
constexpr Seconds load_length = std::chrono::weeks{2};

/// Builds one machine's outside load. Times are hours since the epoch, in UTC.
class LoadBuilder {
 public:
  explicit LoadBuilder(Timestamp begin)
      : begin_(unix_seconds(begin) / 3600), shares_(static_cast<std::size_t>(load_length / sample_period)) {}

  /// Adds to the load from `from` for `hours`: `level`, and noise that takes about half an hour to fade.
  void add(double from, double hours, double level, double deviation, Random& random) {
    constexpr double memory = 0.85;
    double noise = normal(random, deviation);
    for (std::size_t sample = sample_at(from); sample < sample_at(from + hours); ++sample) {
      shares_[sample] += static_cast<float>(level + noise);
      noise = memory * noise + normal(random, deviation * std::sqrt(1 - memory * memory));
    }
  }

  void add_floor(double level, double deviation, Random& random) {
    add(begin_, end() - begin_, level, deviation, random);
  }

  void add_working_days(Random& random) {
    const double arrival = uniform(random, 7, 10);
    const double hours = uniform(random, 7, 10);
    const double level = uniform(random, 0.35, 0.65);
    for (int day = first_day(); day * 24 < end(); ++day) {
      const bool weekend = (day + 3) % 7 >= 5;  // the epoch was a Thursday
      if (weekend || random.chance(0.05)) continue;
      const double from = day * 24 + arrival + normal(random, 0.3);
      add(from, hours + normal(random, 0.5), level, 0.05, random);
    }
  }

  void add_nightly_batch(Random& random) {
    const double hour = random.below(5);
    const double hours = uniform(random, 1, 3);
    const double level = uniform(random, 0.25, 0.45);
    for (int day = first_day(); day * 24 < end(); ++day)
      add(day * 24 + hour, hours * uniform(random, 0.9, 1.1), level, 0.02, random);
  }

  void add_bursts(Random& random) {
    constexpr double mean_gap = 72;
    double from = begin_ + exponential(random, mean_gap);
    while (from < end()) {
      const double hours = uniform(random, 0.1, 0.7);
      add(from, hours, uniform(random, 0.2, 0.5), 0.02, random);
      from += exponential(random, mean_gap);
    }
  }

  std::vector<float> finish() && {
    for (float& share : shares_) share = std::clamp(share, 0.0F, 1.0F);
    return std::move(shares_);
  }

 private:
  int first_day() const { return static_cast<int>(begin_ / 24); }
  double end() const { return begin_ + load_length.count() / 3600; }
  std::size_t sample_at(double hour) const {
    const double sample = std::round((hour - begin_) * 3600 / sample_period.count());
    return static_cast<std::size_t>(std::clamp(sample, 0.0, static_cast<double>(shares_.size())));
  }

  double begin_;
  std::vector<float> shares_;
};

}  // namespace

std::vector<Machine> mixed_machines(int count, Random& random) {
  std::vector<Machine> machines;
  for (int number = 1; number <= count; ++number) {
    const double speed = std::round(log_uniform(random, 0.7, 2) * 10) / 10;
    machines.push_back(
        {{.name = fmt::format("n{}", number), .speed = speed, .total = {8 << random.below(3)}}});
  }
  return machines;
}

Machine parallel_computer(int cores) {
  return {{.name = "computer", .total = {cores}}};
}

void add_office_load(Scenario& scenario, Random& random) {
  scenario.history = load_history;
  for (Machine& machine : scenario.machines) {
    LoadBuilder builder(scenario.origin - load_history);
    const double kind = random.unit();
    if (kind < 0.6) {
      builder.add_floor(0.03, 0.01, random);
      builder.add_working_days(random);
    } else if (kind < 0.85) {
      builder.add_floor(uniform(random, 0.1, 0.35), 0.03, random);
      builder.add_nightly_batch(random);
    } else {
      builder.add_floor(0.02, 0.005, random);
    }
    builder.add_bursts(random);
    machine.outside = std::move(builder).finish();
  }
}

void add_recorded_load(Scenario& scenario, std::span<const std::vector<float>> traces, Random& random) {
  // With a longer history, a forecaster would have seen what a repeating trace is about to do.
  const std::size_t shortest = std::ranges::min_element(traces, {}, &std::vector<float>::size)->size();
  scenario.history = std::min(load_history, sample_period * std::floor(static_cast<double>(shortest) / 2));
  for (Machine& machine : scenario.machines) {
    machine.outside = traces[random.below(traces.size())];
    std::ranges::rotate(machine.outside, machine.outside.begin() + random.below(std::ssize(machine.outside)));
  }
}

void add_failures(Scenario& scenario, const Failures& failures, Random& random) {
  if (failures.mean_uptime <= Seconds{0} || scenario.submissions.empty()) return;
  const Seconds horizon = scenario.submissions.back().time + std::chrono::days{30};
  for (Machine& machine : scenario.machines) {
    for (Seconds time{0}; time < horizon; time = machine.outages.back().end) {
      const Seconds begin = time + Seconds{exponential(random, failures.mean_uptime.count())};
      machine.outages.push_back(
          {begin, begin + Seconds{1 + exponential(random, failures.mean_repair.count())}});
    }
  }
}

}  // namespace blomers::simulation
