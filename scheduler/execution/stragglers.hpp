// Uses idle cores for the tasks that hold a job up: speculative execution, or a restart on a faster node.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>

#include "planner/model/conversion/matching.hpp"
#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// As in Zaharia and others' LATE scheduler, the task with the longest time left goes first, to the fastest
/// idle node. Only tasks that are marked speculative or restartable are touched.
class Stragglers {
 public:
  /// Whether the dispatcher of an attempt can keep the files of a second one, on this node, apart from its
  /// own.
  using MayDouble = std::function<bool(const Attempt& first, const model::Task&, const std::string& node)>;

  Stragglers(PersistentQueue& jobs, Attempts& attempts, MayDouble may_double)
      : jobs_(jobs), attempts_(attempts), may_double_(std::move(may_double)) {}

  /// For when all that can start has started. It stops the tasks that are to restart elsewhere, and the
  /// second attempts that are in a waiting task's way. It gives the second attempts to open.
  std::vector<queue::Transition> review(const std::shared_ptr<const queue::Schedule>& schedule);

 private:
  struct Straggler {
    Attempt* attempt = nullptr;
    const queue::QueuedJob* job = nullptr;
    const model::Task* task = nullptr;  ///< as it was planned
    double speed = 1;                   ///< of its node
    Seconds age{0};
    Seconds left{0};
    Seconds usual{0};  ///< its mean run time at speed 1
    bool is_stuck =
        false;  ///< frozen, or far slower than its like: the cause may be the node and not the work
  };

  void follow(const std::shared_ptr<const queue::Schedule>& schedule);
  void find_wanted_nodes();
  void make_way(const queue::FreeResources& room);
  std::optional<Straggler> as_straggler(Attempt& attempt) const;
  std::optional<queue::Transition> help(const Straggler& straggler,
                                        std::span<const model::Node* const> idle_nodes,
                                        queue::FreeResources& room, queue::StartLimits& limits);
  /// How long it would take there, if that is worth a try.
  std::optional<Seconds> time_on(const Straggler& straggler, const model::Node& node,
                                 bool beside_first) const;

  /// A ready task that the plan starts next on a node.
  struct Wanted {
    Timestamp start;
    queue::Demand demand;
  };

  PersistentQueue& jobs_;
  Attempts& attempts_;
  MayDouble may_double_;
  std::shared_ptr<const queue::Schedule> schedule_;
  std::optional<model::Matcher> matcher_;  ///< set if the schedule has a marked task
  std::unordered_map<std::string_view, const model::Node*> nodes_;

  // Of the present review.
  Timestamp now_;
  std::unordered_map<std::string_view, Wanted> wanted_;
  Timestamp unexamined_from_;  ///< later planned starts were not looked at
};

}  // namespace blomers::service
