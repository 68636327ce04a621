#include "scheduler/alerts/readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace blomers::service {
namespace {

using alerts::Metric;

void read_space(alerts::NodeReading& reading, const nodes::SpaceMeasurements& space, Metric used,
                Metric available) {
  if (space.status != "ok" || !space.available) return;
  reading[available] = space.available;
  if (space.total > 0) reading[used] = 1 - *space.available / *space.total;
}

void read_gpus(alerts::NodeReading& reading, const nodes::LiveNode& node) {
  const nodes::GpuMeasurements& gpus = node.measurements.gpu;
  if (!node.endpoints.contains("gpu")) return;
  const bool were_there = !node.gpu_offer.gpus().empty();
  if (gpus.status == "failed" || (gpus.status != "ok" && were_there))
    reading.gpu_fault = "its GPUs cannot be read: " + gpus.error;
  if (gpus.status != "ok") return;
  const auto raise = [&](Metric metric, std::optional<double> value) {
    reading[metric] = std::max(reading[metric], value);
  };
  for (const nodes::MeasuredGpu& device : gpus.devices) {
    if (device.status != "ok")
      reading.gpu_fault = fmt::format("the GPU {} has failed: {}", device.name, device.error);
    raise(Metric::gpu_used, device.used);
    raise(Metric::gpu_temperature, device.temperature);
    if (device.total > 0 && device.available)
      raise(Metric::gpu_memory_used, 1 - *device.available / *device.total);
  }
}

}  // namespace

std::vector<alerts::NodeReading> node_readings(const nodes::NodeRegistry& registry,
                                               const queue::Schedule& schedule) {
  std::set<std::string_view> busy;
  for (const model::PlacedTask& task : schedule.plan.placements) {
    if (!task.running && task.start > 0) continue;
    busy.insert(task.node);
    busy.insert(task.other_nodes.begin(), task.other_nodes.end());
  }
  std::vector<alerts::NodeReading> readings;
  for (const nodes::LiveNode* node : registry.nodes()) {
    if (node->admin_state != db::AdminState::active || node->in_drain) continue;
    alerts::NodeReading& reading =
        readings.emplace_back(alerts::NodeReading{node->name, node->site, node->unavailable == "stale"});
    for (const auto& [resource, address] : node->endpoints) {
      if (reading.down && reading.error.empty() && !registry.is_up(address))
        reading.error = registry.last_error(address);
    }
    reading.runs_our_tasks = node->own_use != nodes::OwnUse{} || busy.contains(node->name);
    const nodes::Measurements& measurements = node->measurements;
    if (measurements.cpu.status == "ok") reading[Metric::cpu_used] = measurements.cpu.used;
    read_space(reading, measurements.memory, Metric::memory_used, Metric::memory_available);
    read_space(reading, measurements.storage, Metric::storage_used, Metric::storage_available);
    read_gpus(reading, *node);
    if (measurements.network.status != "ok") continue;
    reading[Metric::network_receive] = measurements.network.receive;
    reading[Metric::network_transmit] = measurements.network.transmit;
  }
  return readings;
}

std::vector<alerts::JobReading> job_readings(const queue::Schedule& schedule) {
  const auto stamp = [&](std::optional<double> time) {
    return time ? std::optional(schedule.plan.origin + Seconds{*time}) : std::nullopt;
  };
  model::JobLabels labels;
  for (const model::PlannedJob& job : schedule.plan.jobs) {
    if (job.deadline) labels.add(job.key());
  }
  std::vector<alerts::JobReading> readings;
  for (const model::PlannedJob& job : schedule.plan.jobs) {
    if (job.deadline && (job.end || job.unplaced > 0))
      readings.push_back(
          {labels.of(job.key()), *stamp(job.deadline), stamp(job.end), stamp(job.cautious_end)});
  }
  return readings;
}

std::vector<alerts::StuckReading> stuck_readings(const queue::Queue& queue, const Attempts& attempts) {
  model::JobLabels labels;
  for (const auto& [id, job] : queue.jobs()) labels.add(job.job().key());
  std::vector<alerts::StuckReading> readings;
  for (const auto& [id, job] : queue.jobs()) {
    const std::vector<const Attempt*> stuck = attempts.of_job_where(id, &Attempt::is_stuck);
    if (!stuck.empty())
      readings.push_back({labels.of(job.job().key()), job.job().user, stuck.front()->host, stuck.size()});
  }
  return readings;
}

}  // namespace blomers::service
