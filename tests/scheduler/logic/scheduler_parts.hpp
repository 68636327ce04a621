// The scheduler's logic with no socket, thread or process, for tests and benchmarks in virtual time.
#pragma once

#include "core/json.hpp"
#include "db/scheduler/schema.hpp"
#include "scheduler/prediction/run_time_learning.hpp"
#include "scheduler/queue/admission.hpp"

namespace blomers::service {

/// All that a crash loses, wired as `Service` does it.
struct SchedulerParts {
  wire::Executor& executor;
  std::string file;
  wire::EventLoop loop;  ///< never run: only the pool's links to agents need one
  db::Database database{file, db::scheduler_schema(), db::Durability::checkpoints};
  db::NetworkMap map{database};
  GroupCommit commits{executor, database};
  nodes::LivePool pool{loop, executor, map, Seconds{15},
                       [this](nodes::Change change) { planning.pool_changed(change); }};
  PersistentQueue jobs{executor, database, commits,
                       [this](PersistentQueue::Event event) { planning.jobs_changed(event); }};
  Planning planning{executor,
                    jobs,
                    pool,
                    {.algorithm = model::Algorithm::memetic, .threads = 1, .search_limit = Seconds{0}}};
  Admission admission{executor, database, commits, jobs, planning};
  TaskExecution execution{executor, jobs, planning, pool};
  RunTimeLearning learning{executor, database, commits,
                           pool,     jobs,     execution};  ///< idle until it is configured

  SchedulerParts(wire::Executor& on, std::string path) : executor(on), file(std::move(path)) {}

  /// As an agent does, of a node on which others use this share of the cores.
  void report_node(const std::string& name, int cores, double used) {
    nodes::NodeRegistry& registry = pool.registry();
    registry.agent_up(name + ":7470", "", {{name, name, "", {"cpu"}}});
    registry.apply_report(name + ":7470", name, "cpu", {{"status", "ok"}, {"count", cores}, {"used", used}},
                          executor.utc());
  }
};

}  // namespace blomers::service
