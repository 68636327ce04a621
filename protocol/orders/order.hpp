// All that a dispatcher needs to make one attempt at a task.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::orders {

/// The agent of the node that an attempt is planned for.
struct AgentAddress {
  std::string socket;  ///< the path of its Unix socket, on that node
  std::string epoch;   ///< changes whenever the agent forgets what it has permitted and revoked
  std::string user;    ///< whose attempt it is
};

/// How an attempt is to treat its node. The default is that of a lone run, which has no other party to heed.
struct NodePolicy {
  bool yields = false;    ///< to all other work, in processor time, disk time and memory
  std::string cgroup;     ///< under which each user's tasks may have cgroups; empty for none
  bool enforced = false;  ///< it is held to the cores and the memory that it asked for

  friend auto operator<=>(const NodePolicy&, const NodePolicy&) = default;
};

struct Order {
  std::int64_t job = 0;
  std::int64_t attempt = 0;  ///< counts through the scheduler's attempts, from 1
  std::string folder;        ///< names the job among those of all schedulers
  std::string step;          ///< ".pre" or ".post" for the task's scripts, else empty
  std::string task;
  int earlier_tries = 0;
  int failed_tasks = 0;            ///< of its job, so far
  std::vector<std::string> nodes;  ///< the command runs on the first
  bool local = false;              ///< whether that node is the dispatcher's own machine
  int cores = 1;
  int gpus = 0;  ///< on each node; the environment names those of the first
  Bytes memory;
  std::string directory;  ///< the job's
  std::string command;
  model::Execution execution;  ///< with the whole environment, and sweep values put into its paths
  bool staged = false;         ///< whether the task names files, and so works on copies on other nodes
  std::vector<model::Variable> sweep;  ///< its values, for messages; they are in the environment too

  bool repeated = false;  ///< it may have been started already
  Seconds age{0};         ///< since it was first given
  bool stop = false;
  bool superseded = false;  ///< another attempt has done its task, so its files must not come back
  bool started = false;     ///< it is known to have been started, so it may only be followed

  /// The scheduler may take it back, so it needs the agent's permit or the scheduler's claim to start.
  bool leased = false;
  std::optional<AgentAddress> agent;
  NodePolicy policy;

  std::optional<Seconds> estimate;  ///< of its run time at speed 1, if its user gave one
  /// Its environment replaces the dispatcher's, but for what belongs to the machine or the login.
  bool complete_environment = false;

  /// What the names of its record and its logs start with, within a spool.
  std::string stem() const { return folder + "/" + std::to_string(attempt) + step; }
};

/// "12-65a1f0c3b2e10", from a job's ID and the moment of its submission.
std::string job_folder(std::int64_t job, Timestamp submitted);
bool is_job_folder(std::string_view name);

/// Its variables, each as "NAME=value".
std::vector<std::string> environment_of(const Order& order);

/// The values of one copy of a sweep, which is named as in a plan.
std::vector<model::Variable> sweep_values(const model::Task& task, std::string_view copy);

/// "render[3] (SIZE=10, FILE=a.png)", safe for a terminal; long values are cut.
std::string task_with_values(std::string_view task, const std::vector<model::Variable>& values);

/// Gives `order`, whose task, tries, nodes and cores are set, its command and all that goes with it.
void fill_order(Order& order, const model::Job& job, const model::Task& task);

}  // namespace blomers::orders
