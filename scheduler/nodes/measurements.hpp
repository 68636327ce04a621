// What the scheduler keeps of a node's reports. The rest is asked of its agent when wanted.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.hpp"
#include "scheduler/nodes/inventory.hpp"

namespace blomers::nodes {

/// Time-weighted, over the last few minutes.
struct Recent {
  double mean = 0;
  double deviation = 0;
  double minimum = 0;
};

struct CpuMeasurements {
  std::string status;  ///< as the agent gave it; empty before the first report
  std::optional<double> count;
  std::optional<double> limit_cores;
  std::optional<double> used;
  std::optional<Recent> recent;  ///< of `used`
  std::optional<double> power;   ///< in watts
  std::string error;             ///< why the status is not ok
};

/// Of memory, or of the work folder's file system, or of a device's largest. In bytes.
struct SpaceMeasurements {
  std::string status;
  std::optional<double> total;
  std::optional<double> available;
  std::optional<Recent> recent;  ///< of `available`
  std::optional<double> used;    ///< a share; all that some devices tell
  std::string name;              ///< of the file system
  std::string error;             ///< why the status is not ok
};

/// In bytes a second, over all interfaces but loopback.
struct NetworkMeasurements {
  std::string status;
  std::optional<double> receive;
  std::optional<double> transmit;
};

struct SoftwareMeasurements {
  std::string status;
  std::string system;
  std::shared_ptr<const Inventory> inventory;
};

/// The fields are those of `reports::Gpu`.
struct MeasuredGpu {
  std::string name;
  std::string status;
  std::string error;
  std::string vendor;
  std::string model;
  std::string id;
  bool integrated = false;
  std::optional<double> used;
  std::optional<double> total;
  std::optional<double> available;
  std::optional<double> temperature;
  std::optional<double> power;   ///< in watts
  std::optional<double> energy;  ///< in joules, since its driver was loaded
  std::optional<double> task_processes;
  std::optional<double> other_processes;
  std::optional<double> task_memory;
};

struct GpuMeasurements {
  std::string status;
  std::string error;
  std::vector<MeasuredGpu> devices;
};

struct Measurements {
  CpuMeasurements cpu;
  SpaceMeasurements memory;
  SpaceMeasurements storage;
  NetworkMeasurements network;
  SoftwareMeasurements software;
  GpuMeasurements gpu;

  /// Takes a report as an agent sends it. What is unknown, of a wrong type or absurd is left out.
  void apply(std::string_view resource, const Json& report);
};

}  // namespace blomers::nodes
