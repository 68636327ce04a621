// Reads the temperature sensors that the kernel offers in /sys/class/hwmon.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/refresh_timer.hpp"

namespace blomers::subagents::kernel {

class Sensors {
 public:
  static constexpr std::size_t most_sensors = 64;

  explicit Sensors(const std::filesystem::path& root) : hwmon_(root / "sys/class/hwmon") {}

  /// In order of name. One that gives no plausible temperature is left out.
  std::vector<reports::Sensor> read(Instant now);

 private:
  struct Input {
    reports::Sensor description;
    KernelFile temperature;
    std::optional<KernelFile> power_state;  ///< if its device can sleep
  };

  void find_inputs();
  void add_chip(const std::filesystem::path& folder, const std::filesystem::path& device,
                const std::string& chip);

  std::filesystem::path hwmon_;
  std::vector<Input> inputs_;
  RefreshTimer refresh_{Seconds{600}};
};

}  // namespace blomers::subagents::kernel
