// The little that the scheduler keeps of a node's reports. The rest is asked of its agent when wanted.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/json_fwd.hpp"
#include "scheduler/nodes/inventory.hpp"

namespace blomers::pool {

/// Time-weighted, over the last few minutes.
struct Recent {
  double mean = 0;
  double deviation = 0;
  double minimum = 0;
};

struct CpuMeasures {
  std::string status;  ///< as the agent gave it; empty before the first report
  std::optional<double> count;
  std::optional<double> limit_cores;
  std::optional<double> used;
  std::optional<Recent> recent;  ///< of `used`
};

/// Of memory, or of the work folder's file system. In bytes.
struct SpaceMeasures {
  std::string status;
  std::optional<double> total;
  std::optional<double> available;
  std::optional<Recent> recent;  ///< of `available`
};

/// In bytes a second, over all interfaces but loopback.
struct NetworkMeasures {
  std::string status;
  std::optional<double> receive;
  std::optional<double> transmit;
};

struct SoftwareMeasures {
  std::string status;
  std::string system;
  std::shared_ptr<const Inventory> inventory;
};

struct Measures {
  CpuMeasures cpu;
  SpaceMeasures memory;
  SpaceMeasures storage;
  NetworkMeasures network;
  SoftwareMeasures software;

  /// Takes a report as an agent sends it. What is unknown, of a wrong type or absurd is left out.
  void take(std::string_view resource, const Json& report);
};

/// The members "cpu", "memory" and so on of a node in nodes.list. `is_heard` says of a resource whether
/// its agent is; if not, its values are stale.
Json to_json(const Measures& measures, const std::function<bool(const std::string&)>& is_heard);

}  // namespace blomers::pool
