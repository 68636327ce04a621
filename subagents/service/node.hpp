// A node that this agent serves: its machine, or a device.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "reports/node_role.hpp"
#include "subagents/devices/device.hpp"
#include "subagents/polling/subagent.hpp"

namespace blomers::agent {

struct Node {
  reports::NodeIdentity identity;
  reports::NodeRole role = reports::NodeRole::unstated;
  std::optional<snmp::Device> device;        ///< empty for this machine
  std::vector<reports::Resource> resources;  ///< those that are being sampled
  bool lacks_gpus = false;                   ///< they would be sampled if it had any
  reports::LatestReports latest;
  reports::PerResource<std::unique_ptr<subagents::Subagent>> subagents;  ///< null for what it can never have
};

using Nodes = std::vector<std::unique_ptr<Node>>;

}  // namespace blomers::agent
