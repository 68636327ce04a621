// Jobs and their tasks, as users describe them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"
#include "core/units.hpp"
#include "planner/model/execution.hpp"
#include "planner/model/job_key.hpp"

namespace blomers::model {

/// The most tasks in one file, counting copies and chunks.
constexpr int max_tasks = 1'000'000;

constexpr Seconds assumed_estimate{60};

/// The most chunks of divided work that are expected to run at once.
constexpr int max_workers = 10'000;

/// Which GPUs will do for a task.
struct GpuFilter {
  Bytes memory;                     ///< the least that others must leave of each
  std::vector<std::string> models;  ///< words of a model's name, such as "A100"; any model if empty
  bool shared = false;              ///< the task holds only `memory` of each, and leaves the rest to others

  friend auto operator<=>(const GpuFilter&, const GpuFilter&) = default;
};

/// Something that a task needs or prefers in a node.
struct Requirement {
  enum class Kind { software, resource, site, node };

  Kind kind = Kind::software;
  std::vector<std::string> names;  ///< one package or resource; or the acceptable locations or nodes
  std::string versions;            ///< software: a range such as ">=3.4"; empty for any
  int amount = 1;                  ///< resource: held on each node of the task, or once from the pool
  GpuFilter gpu;                   ///< only for the resource "gpu"

  friend auto operator<=>(const Requirement&, const Requirement&) = default;
};

/// Waits for every copy of another task of the same job.
struct Dependency {
  /// The outcome on which the waiting task runs. A plan has room for it whatever the outcome.
  enum class On { success, failure, end, no_failure };

  std::string task;
  std::optional<Bytes> data;  ///< fetched from each copy; that task's `output` if not given
  On on = On::success;

  friend bool operator==(const Dependency&, const Dependency&) = default;
};

/// Waits for another job of the same scheduler, which was submitted earlier.
struct JobDependency {
  enum class On { success, failure, end, start };

  JobId job = 0;  ///< 0 until the scheduler has looked `name` up
  std::string name;
  On on = On::success;  ///< a job or task that is cancelled counts as started and as failed
  std::string task;     ///< only this task or copy of it, if not empty
  bool each = false;    ///< copy by copy: each of ours waits only for those with its index

  friend bool operator==(const JobDependency&, const JobDependency&) = default;
};

/// A message that the scheduler sends about a job.
struct Announcement {
  enum class On { end, failure, start };

  std::string to;  ///< a webhook's URL, an e-mail address, or a user of the site's mail domain
  On on = On::end;

  friend bool operator==(const Announcement&, const Announcement&) = default;
};

enum class ChunkRule { fixed, self_scheduling, guided, trapezoid, factoring };

/// Work of `units` equal parts, cut into chunks that are planned as the copies of a task.
struct Division {
  std::int64_t units = 1;
  ChunkRule rule = ChunkRule::factoring;
  std::int64_t chunk = 0;  ///< the size of a fixed chunk, or the least of another; 0 if not given
  int workers = 0;         ///< the chunks expected to run at once; 0 until `settle_chunks` counts them
  Seconds overhead{0};     ///< added to each chunk, at speed 1

  friend bool operator==(const Division&, const Division&) = default;
};

struct Task {
  std::string name;
  std::vector<Dependency> after;
  std::optional<int> count;  ///< with one, even 1, the copies are "name[0]" and so on
  std::optional<Division> division;
  Seconds estimate{0};  ///< at speed 1 on `cores` cores; of all the units, if the work is divided
  int nodes = 1;        ///< held at once; cores, memory, disk and node resources are for each
  int cores = 1;
  int max_cores = 1;  ///< above `cores` if the planner may choose
  double serial = 0;  ///< the share of `estimate` that more cores do not shorten (Amdahl's law)
  Bytes memory;
  Bytes disk;
  Bytes output;  ///< what each copy hands to each task that waits for it
  std::vector<Requirement> needs;
  std::vector<Requirement> prefers;
  std::string command;           ///< empty for a reservation
  std::vector<Parameter> sweep;  ///< `count` is the product of their sizes; the last varies fastest
  Execution execution;
  bool estimate_given = true;  ///< if not, `estimate` is `assumed_estimate` until a run time is learned
  /// Empty, or one for each copy, in place of `estimate`: what was learned of a sweep.
  std::vector<Seconds> copy_estimates;

  // What a scheduler knows beyond the definition. No job file has these.

  /// Standard deviations of the logarithm of a copy's run time: its own, and that of the error which it
  /// shares with similar tasks.
  double own_spread = 0;
  double shared_spread = 0;
  double cpu_share = 1;            ///< the part of its run time that outside load slows
  std::vector<Bytes> input_sizes;  ///< empty, or of each copy's input files; 0 if not known
  int max_running = 0;             ///< the most of its copies that run at once; 0 for no limit
  std::string category;  ///< a job's tasks of one category count together, against the least `max_running`
  /// Empty, or the ascending numbers of its `count` copies, in place of 0, 1 and so on.
  std::vector<int> indices;

  friend bool operator==(const Task&, const Task&) = default;
};

enum class ServiceClass { standard, guaranteed, best_effort };

/// Priorities go from minus this to this.
constexpr int max_priority = 1'000'000;

struct Job {
  std::string name;
  std::string user;
  int priority = 0;  ///< higher goes first
  std::optional<Timestamp> start;
  std::optional<Timestamp> deadline;
  std::vector<Task> tasks;
  std::string directory;  ///< where its commands start
  ServiceClass service_class = ServiceClass::standard;
  bool stay = false;  ///< it never leaves its site
  JobId id = 0;       ///< set by the queue, and no part of the definition

  /// Free text by name, for the program that submitted the job.
  std::map<std::string, std::string, std::less<>> labels;
  int max_running = 0;  ///< the most of its tasks that run at once; 0 for no limit
  Environment environment;
  std::optional<int> umask;
  std::vector<JobDependency> after_jobs;
  bool after_any = false;  ///< one of `after_jobs` is enough
  bool singleton = false;  ///< it waits for the end of its user's earlier jobs of the same name
  bool hold = false;       ///< it is held when it is submitted
  std::vector<Announcement> announcements;

  JobKey key() const { return {id, name}; }

  friend bool operator==(const Job&, const Job&) = default;
};

/// The priority, offset so that a better class outranks any priority of a worse one.
int rank_of(const Job& job);

/// The units in each chunk, in order. Stops once there are more than `max_tasks`.
std::vector<std::int64_t> chunk_sizes(const Division& division);

/// How many tasks a plan has for this one: its copies, its chunks, or 1.
int copy_count(const Task& task);

/// The name in a plan: "render[3]" for a copy or a chunk, else the task's own.
std::string copy_name(const Task& task, int copy);

/// The number in the name of that copy: the same as `copy`, unless the task has indices.
int copy_index(const Task& task, int copy);

/// The reverse of `copy_name`. Nothing if no copy has that name; for divided work, if none could.
std::optional<int> copy_named(const Task& task, std::string_view name);

/// The values of a copy of a sweep, as positions in those of each parameter.
std::vector<std::size_t> sweep_positions(const Task& task, int copy);

/// "render" for "render[3]"; any other name as it is.
std::string_view base_name(std::string_view copy);

/// A job's tasks by position, each after those that it waits for. Tasks on or behind a cycle, or
/// behind a missing task, are left out.
std::vector<int> precedence_order(const Job& job);

}  // namespace blomers::model
