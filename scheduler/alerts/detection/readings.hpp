// What the rules look at: the nodes and the jobs at one moment.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::alerts {

enum class Unit { share, bytes, rate, celsius };

enum class Metric {
  cpu_used,
  memory_used,
  memory_available,
  storage_used,
  storage_available,
  network_receive,
  network_transmit,
  gpu_used,
  gpu_memory_used,
  gpu_temperature
};

struct MetricName {
  std::string_view name;
  std::string_view words;
  Unit unit;
};

/// In the order of `Metric`.
constexpr std::array<MetricName, 10> metric_names{{{"cpu.used", "CPU use", Unit::share},
                                                   {"memory.used", "memory use", Unit::share},
                                                   {"memory.available", "available memory", Unit::bytes},
                                                   {"storage.used", "disk use", Unit::share},
                                                   {"storage.available", "free disk", Unit::bytes},
                                                   {"network.receive", "incoming traffic", Unit::rate},
                                                   {"network.transmit", "outgoing traffic", Unit::rate},
                                                   {"gpu.used", "GPU use", Unit::share},
                                                   {"gpu.memory_used", "GPU memory use", Unit::share},
                                                   {"gpu.temperature", "GPU temperature", Unit::celsius}}};

constexpr const MetricName& name_of(Metric metric) {
  return metric_names[static_cast<std::size_t>(metric)];
}

struct NodeReading {
  std::string name;
  std::string site;
  bool down = false;
  std::string error;  ///< why it is down, if that is known
  bool runs_our_tasks = false;
  std::array<std::optional<double>, metric_names.size()> values;  ///< for GPUs, the highest of any
  std::string gpu_fault;                                          ///< what is wrong with one, if anything

  std::optional<double>& operator[](Metric metric) { return values[static_cast<std::size_t>(metric)]; }
  std::optional<double> operator[](Metric metric) const { return values[static_cast<std::size_t>(metric)]; }
};

/// Of a job that has a deadline.
struct JobReading {
  std::string name;
  Timestamp deadline;
  std::optional<Timestamp> expected_end;  ///< none if a task fits on no node
  std::optional<Timestamp> cautious_end;
};

/// Of a job with tasks that only its absent dispatcher can finish.
struct StuckReading {
  std::string name;
  std::string user;
  std::string host;  ///< of that dispatcher
  std::size_t tasks = 0;
};

}  // namespace blomers::alerts
