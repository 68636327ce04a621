#include "subagents/gpu/nvidia.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents {
namespace {

using nvml::Return;

constexpr unsigned most_nvidia_devices = 64;

/// The buffer has room for a zero after the most that NVML writes.
using NvmlText = std::array<char, nvml::text_size + 1>;

/// Whether the error means that the device is of no use, rather than that one value cannot be had.
bool is_fatal(Return result) {
  return result == Return::gpu_is_lost || result == Return::reset_required;
}

/// CUDA numbers only the devices that it can use, and an instance has no number at all.
void name_by_uuid_unless_plain(std::span<reports::Gpu> items) {
  const auto is_plain = [](const reports::Gpu& gpu) {
    return gpu.status == reports::Status::ok && !gpu.id.empty() && gpu.id != gpu.uuid;
  };
  if (std::ranges::all_of(items, is_plain)) return;
  for (reports::Gpu& gpu : items) {
    if (!gpu.id.empty() && !gpu.uuid.empty()) gpu.id = gpu.uuid;
  }
}

}  // namespace

reports::Reading NvidiaGpus::measure(reports::Gpus& gpus) {
  unsigned count = 0;
  if (const Return result = count_devices(count); result != Return::success) {
    const bool is_installed = library_->is_installed();
    library_.reset();
    if (!is_installed) return {.status = reports::Status::absent};
    const bool has_none = result == Return::driver_not_loaded || result == Return::gpu_not_found;
    return {.status = has_none ? reports::Status::absent : reports::Status::failed,
            .error = nvml::describe(result)};
  }
  if (NvmlText text{}; (*library_)(nvml::driver_version, text.data(), nvml::text_size) == Return::success)
    gpus.driver = text.data();
  const std::size_t first = gpus.items.size();
  for (unsigned index = 0; index < std::min(count, most_nvidia_devices); ++index)
    measure_device(index, gpus.items);
  name_by_uuid_unless_plain(std::span(gpus.items).subspan(first));
  return {};
}

Return NvidiaGpus::count_devices(unsigned& count) {
  const Return result = library_ ? Return::success : library_.emplace().initialise();
  return result == Return::success ? (*library_)(nvml::device_count, &count) : result;
}

void NvidiaGpus::measure_device(unsigned index, std::vector<reports::Gpu>& items) {
  reports::Gpu gpu{.name = fmt::format("nvidia{}", index), .vendor = "nvidia", .id = std::to_string(index)};
  nvml::Device device = nullptr;
  Return result = (*library_)(nvml::device_by_index, index, &device);
  if (result == Return::success) result = read_identity_and_memory(device, gpu);
  if (result != Return::success) {
    gpu.status = reports::Status::failed;
    gpu.error = nvml::describe(result);
    items.push_back(std::move(gpu));
    return;
  }
  read_sensors(device, gpu);
  unsigned mode = 0;
  unsigned pending = 0;
  const bool is_partitioned =
      (*library_)(nvml::mig_mode, device, &mode, &pending) == Return::success && mode == nvml::mig_enabled;
  if (is_partitioned) {
    gpu.id.clear();  // only its instances can run anything
  } else {
    read_processes(device, gpu);
  }
  items.push_back(gpu);
  if (is_partitioned) add_instances(device, gpu.name, items);
}

Return NvidiaGpus::read_identity_and_memory(nvml::Device device, reports::Gpu& gpu) {
  if (NvmlText text{};
      (*library_)(nvml::device_name, device, text.data(), nvml::text_size) == Return::success)
    gpu.model = text.data();
  if (NvmlText text{};
      (*library_)(nvml::device_uuid, device, text.data(), nvml::text_size) == Return::success)
    gpu.uuid = text.data();
  nvml::Memory memory{};
  const Return result = (*library_)(nvml::memory_info, device, &memory);
  if (result == Return::success) {
    gpu.total = kernel::size_of(memory.total);
    gpu.available = kernel::size_of(std::min(memory.free, memory.total));
  }
  return is_fatal(result) ? result : Return::success;
}

void NvidiaGpus::read_sensors(nvml::Device device, reports::Gpu& gpu) {
  nvml::Library& call = *library_;
  if (nvml::Utilization use{}; call(nvml::utilization, device, &use) == Return::success)
    gpu.used = std::min(use.gpu, 100U) / 100.0;
  if (unsigned degrees = 0; call(nvml::temperature, device, nvml::die_sensor, &degrees) == Return::success)
    gpu.temperature_celsius = degrees;
  if (unsigned power = 0; call(nvml::milliwatts, device, &power) == Return::success)
    gpu.power_watts = power / 1000.0;
  if (unsigned long long energy = 0; call(nvml::millijoules, device, &energy) == Return::success)
    gpu.energy_joules = energy / 1000;
}

void NvidiaGpus::read_processes(nvml::Device device, reports::Gpu& gpu) {
  const auto computing = list(device, nvml::compute_processes, nvml::compute_processes_v2);
  if (!computing) return;
  std::vector<nvml::Process> drawing;
  if (!computing->empty())
    drawing = list(device, nvml::graphics_processes, nvml::graphics_processes_v2).value_or(drawing);
  std::vector<GpuProcess> processes;
  for (const nvml::Process& process : *computing) {
    processes.push_back({process.pid, kernel::size_of(process.memory),  // none for `not_available`
                         std::ranges::count(drawing, process.pid, &nvml::Process::pid) > 0});
  }
  attribute_processes(processes, root_, gpu);
}

void NvidiaGpus::add_instances(nvml::Device device, const std::string& parent,
                               std::vector<reports::Gpu>& items) {
  unsigned count = 0;
  if ((*library_)(nvml::most_mig_devices, device, &count) != Return::success) return;
  for (unsigned index = 0; index < std::min(count, most_nvidia_devices); ++index) {
    reports::Gpu gpu{.name = fmt::format("{}.{}", parent, index), .vendor = "nvidia"};
    nvml::Device instance = nullptr;
    if ((*library_)(nvml::mig_device, device, index, &instance) != Return::success ||
        read_identity_and_memory(instance, gpu) != Return::success)
      continue;
    gpu.id = gpu.uuid;
    read_processes(instance, gpu);
    items.push_back(std::move(gpu));
  }
}

std::optional<std::vector<nvml::Process>> NvidiaGpus::list(nvml::Device device, nvml::ProcessListing latest,
                                                           nvml::ProcessListing older) {
  constexpr unsigned most_processes = 10'000;
  // More may start between two calls.
  for (unsigned room = 32; room <= most_processes;) {
    std::vector<nvml::Process> processes(room);
    unsigned count = room;
    Return result = (*library_)(latest, device, &count, processes.data());
    if (result == Return::function_not_found) result = (*library_)(older, device, &count, processes.data());
    if (result == Return::success) {
      processes.resize(std::min(count, room));
      return processes;
    }
    if (result != Return::insufficient_size) break;
    room = 2 * std::clamp(count, room, most_processes);
  }
  return std::nullopt;
}

}  // namespace blomers::subagents
