#include "scheduler/nodes/gpu_offer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "planner/model/gpu_supply.hpp"

namespace blomers::nodes {
namespace {

using GpuState = model::Gpu::State;

/// A desktop that is only being looked at stays below both.
constexpr double busy_gpu_use = 0.3;
constexpr double busy_gpu_memory = 0.5;
/// A GPU is offered again after this long with no sign of others, since their work comes in bursts.
constexpr Seconds gpu_quiet_time{15};

std::vector<const MeasuredGpu*> usable_devices(const GpuMeasurements& measured) {
  const auto rank = [](const MeasuredGpu* device) {
    constexpr std::array<std::string_view, 3> vendors{"nvidia", "amd", "intel"};
    return std::pair(device->integrated, std::ranges::find(vendors, device->vendor) - vendors.begin());
  };
  std::vector<const MeasuredGpu*> devices;
  for (const MeasuredGpu& device : measured.devices) {
    const auto is_namesake = [&](const MeasuredGpu* other) {
      return other->id == device.id && other->vendor == device.vendor;
    };
    if (model::is_gpu_id(device.id) && std::ranges::none_of(devices, is_namesake)) devices.push_back(&device);
  }
  if (devices.empty()) return devices;
  const auto best = rank(*std::ranges::min_element(devices, {}, rank));
  std::erase_if(devices, [&](const MeasuredGpu* device) { return rank(device) != best; });
  devices.resize(std::min<std::size_t>(devices.size(), model::max_gpus_on_a_node));
  return devices;
}

/// Small changes are ignored, or each would cause a new plan.
void note_others_memory(model::Gpu& gpu, double used) {
  const Bytes now{std::llround(std::max(used, 0.0))};
  const std::int64_t margin = std::max(mebibytes(128).count, gpu.memory.count / 50);
  if (gpu.used_by_others.count == 0 || std::abs(now.count - gpu.used_by_others.count) > margin)
    gpu.used_by_others = now;
}

/// Unless the agent can tell our tasks' processes from others', what was known before they began stays.
void judge_held(const MeasuredGpu& device, model::Gpu& gpu) {
  gpu.state = GpuState::offered;
  if (device.task_processes.value_or(0) == 0) return;
  if (device.other_processes > 0) gpu.state = GpuState::contended;
  if (device.total && device.available && device.task_memory)
    note_others_memory(gpu, *device.total - *device.available - *device.task_memory);
}

}  // namespace

bool GpuOffer::update(const GpuMeasurements& measured, const std::set<std::string>& ours, Timestamp now) {
  std::vector<model::Gpu> gpus = gpus_;
  const std::vector<const MeasuredGpu*> devices = usable_devices(measured);
  if (measured.status != "ok") {
    for (model::Gpu& gpu : gpus) gpu.state = gpu.state == GpuState::integrated ? gpu.state : GpuState::failed;
    return std::exchange(gpus_, gpus) != gpus;
  }
  // A batch system may have given a task another GPU than the one that we chose.
  auto elsewhere = std::ranges::count_if(devices, [&](const MeasuredGpu* device) {
    return ours.contains(device->id) && device->task_processes == 0;
  });
  gpus.clear();
  for (const MeasuredGpu* const device : devices) {
    const auto known = std::ranges::find(gpus_, device->id, &model::Gpu::id);
    model::Gpu& gpu = gpus.emplace_back(model::Gpu{device->id,
                                                   device->vendor,
                                                   device->model,
                                                   {std::llround(device->total.value_or(0))},
                                                   known != gpus_.end() ? known->used_by_others : Bytes{}});
    if (device->status != "ok") {
      gpu.state = GpuState::failed;
    } else if (device->integrated) {
      gpu.state = GpuState::integrated;
    } else if (ours.contains(gpu.id) || (device->task_processes > 0 && elsewhere-- > 0)) {
      judge_held(*device, gpu);
    } else {
      judge_unheld(*device, now, gpu);
    }
  }
  std::erase_if(last_busy_,
                [&](const auto& entry) { return std::chrono::abs(now - entry.second) >= gpu_quiet_time; });
  return std::exchange(gpus_, gpus) != gpus;
}

void GpuOffer::judge_unheld(const MeasuredGpu& device, Timestamp now, model::Gpu& gpu) {
  const double taken = device.total && device.available ? *device.total - *device.available : 0;
  if (device.other_processes > 0 || device.task_processes > 0 || device.used >= busy_gpu_use ||
      taken > busy_gpu_memory * device.total.value_or(0))
    last_busy_[gpu.id] = now;
  const auto busy = last_busy_.find(gpu.id);
  if (busy != last_busy_.end() && now - busy->second < gpu_quiet_time) {
    gpu.state = GpuState::busy;
  } else {
    note_others_memory(gpu, taken);
  }
}

}  // namespace blomers::nodes
