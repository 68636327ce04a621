// The pool at one moment, which a planner's thread may keep while the live one moves on.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"
#include "reports/owner_state.hpp"
#include "scheduler/nodes/capacity.hpp"
#include "scheduler/nodes/user_groups.hpp"
#include "scheduler/prediction/capacity/capacity_forecast.hpp"
#include "scheduler/prediction/run_times/learner.hpp"

namespace blomers::nodes {

struct NodeSnapshot {
  std::string name;
  std::string site;
  Capacity capacity;
  std::shared_ptr<const Inventory> inventory;
  std::string unavailable;                                       ///< why it takes no new work, if so
  std::shared_ptr<const prediction::CapacityForecast> forecast;  ///< null if only the current load is known
  std::optional<reports::Pause> pause;
  std::vector<model::Gpu> gpus;
  std::vector<model::Drain> drains;
};

struct Snapshot {
  std::vector<NodeSnapshot> nodes;
  std::shared_ptr<const model::PoolFile> file;        ///< overrides the measurements; may be null
  std::shared_ptr<const run_times::Learner> learner;  ///< of run times and speeds; null for none
  double ceiling = 1;  ///< the share of a node's cores that our tasks and others' may use together
  std::shared_ptr<UserGroups> groups;  ///< null if no quota is to be looked up
};

/// The pool to plan `jobs` on. Its nodes list only the software that those jobs name, so that nodes
/// which agree on that share one list, and are matched once. With an `origin`, they follow their forecasts.
model::Pool make_pool(const Snapshot& snapshot, std::span<const model::Job> jobs,
                      std::optional<Timestamp> origin = std::nullopt);

}  // namespace blomers::nodes
