// Measures NVIDIA's GPUs through NVML.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "reports/report.hpp"
#include "subagents/gpu/nvml_library.hpp"
#include "subagents/gpu/process_owners.hpp"

namespace blomers::subagents {

class NvidiaGpus {
 public:
  explicit NvidiaGpus(std::filesystem::path root) : root_(std::move(root)) {}

  /// Appends them. Gives `absent` or `failed`, with the cause, if NVML can say nothing; it is tried anew at
  /// the next call.
  reports::Reading measure(reports::Gpus& gpus);

 private:
  nvml::Return count_devices(unsigned& count);
  void measure_device(unsigned index, std::vector<reports::Gpu>& items);
  nvml::Return read_identity_and_memory(nvml::Device device, reports::Gpu& gpu);
  void read_sensors(nvml::Device device, reports::Gpu& gpu);
  void read_processes(nvml::Device device, reports::Gpu& gpu);
  void add_instances(nvml::Device device, const std::string& parent, std::vector<reports::Gpu>& items);
  std::optional<std::vector<nvml::Process>> list(nvml::Device device, nvml::ProcessListing latest,
                                                 nvml::ProcessListing older);

  std::filesystem::path root_;
  std::optional<nvml::Library> library_;
};

}  // namespace blomers::subagents
