// Parses what the kernel says of processors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::subagents::kernel {

/// Processor time, in the kernel's ticks. Time spent running guests is part of `user`.
struct Ticks {
  double user = 0;
  double system = 0;
  double idle = 0;
  double iowait = 0;
  double steal = 0;

  double busy() const { return user + system + steal; }
  double total() const { return busy() + idle + iowait; }
};

struct ProcessorTicks {
  int number = 0;
  Ticks ticks;
};

struct CpuTimes {
  std::optional<Ticks> all;
  std::vector<ProcessorTicks> processors;  ///< those that are online, by rising number
  bool has_iowait = false;
  bool has_steal = false;
};

/// Reads /proc/stat into `times`, whose storage it reuses.
void parse_stat(std::string_view text, CpuTimes& times);

struct CpuInfo {
  struct Frequency {
    int number = 0;
    double hertz = 0;
  };

  std::string model;
  std::vector<Frequency> frequencies;
};

CpuInfo parse_cpuinfo(std::string_view text);

/// Marks the processors of a list such as "0-3,8". Empty if it names none or is malformed.
std::vector<bool> parse_processor_list(std::string_view text);

}  // namespace blomers::subagents::kernel
