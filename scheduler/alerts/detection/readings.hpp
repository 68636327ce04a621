// What the rules look at: a node or a job at one moment.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "reports/resource.hpp"

namespace blomers::reports {
class FlatReport;
}

namespace blomers::alerts {

struct NodeReading {
  std::string id;
  std::string name;
  std::string site;
  bool down = false;
  std::string error;       ///< why it is down, if that is known
  std::string lost_agent;  ///< the address of its agent, if that is why
  bool refused = false;    ///< its agent has an error for it, where others only got no answer
  bool drained = false;
  bool runs_our_tasks = false;
  bool has_gpus = false;  ///< it has had some
  std::string work_disk;  ///< the file system that jobs use
  /// The latest of each resource; null before the first, and while its agent is down.
  reports::PerResource<const reports::FlatReport*> reports;
  reports::PerResource<bool> unserved;  ///< no agent measures it
};

struct JobReading {
  enum class State { queued, done, failed, cancelled, elsewhere };

  std::int64_t id = 0;
  std::string name;
  std::string label;  ///< its name, with its ID if another job has that name too
  std::string user;
  State state = State::queued;
  std::optional<Timestamp> deadline;

  // While it is queued.
  bool held = false;
  bool planned = false;                   ///< if not, the next three are not known
  std::optional<Timestamp> expected_end;  ///< none if a task fits on no node
  std::optional<Timestamp> cautious_end;
  std::string misfit;  ///< which task fits on no node, and why
  bool lacks_dispatcher = false;
  std::size_t stuck_tasks = 0;     ///< only its absent dispatcher can finish these
  std::string stuck_host;          ///< of that dispatcher
  std::vector<std::string> nodes;  ///< where its tasks run

  // Once it has ended.
  Timestamp ended;
  std::string failure;  ///< what has failed, while that is recent
};

}  // namespace blomers::alerts
