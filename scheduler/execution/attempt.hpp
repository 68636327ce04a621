// One attempt at a task: who has its order, and what is known of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "protocol/orders/order.hpp"
#include "protocol/orders/task_report.hpp"
#include "scheduler/queue/state/jobs/holdings.hpp"

namespace blomers::service {

using AttemptId = std::int64_t;
/// One attachment of one dispatcher. They count from 1.
using SessionId = std::int64_t;

/// What a node's agent last said of an attempt.
enum class Presence {
  unknown,       ///< nothing, on its present connection
  running,       ///< under a supervisor, through which it can be stopped
  unsupervised,  ///< its supervisor has gone, and it may live on
  gone,          ///< it has no process any more
};

struct Attempt : db::AttemptRow {
  std::string user;
  std::string folder;
  std::vector<std::vector<std::string>> gpus;  ///< empty, or their IDs on each node
  Instant opened;
  orders::Status latest;
  Seconds cpu_counted{0};    ///< as our own use of its node
  double planned_speed = 0;  ///< of its node, when it started; 0 if not known

  SessionId holder = 0;                       ///< the attached dispatcher that has its order, if any
  SessionId given_up_by = 0;                  ///< one that has dropped it, and must not get it again yet
  bool order_sent = false;                    ///< ever, so that it may have started
  bool started = false;                       ///< for certain
  bool revocable = false;                     ///< it cannot have started without a permit from `agent`
  bool revoking = false;                      ///< that agent's answer is awaited
  std::optional<orders::AgentAddress> agent;  ///< as it was when the attempt was opened

  Presence presence = Presence::unknown;
  Instant presence_since;
  std::optional<orders::TaskReport> end;  ///< as its agent has reported it
  bool agent_has_entry = false;

  bool doubled = false;                        ///< it has had a second attempt beside it, or is one
  bool extra = false;                          ///< it is not its task's run: it is speculative, or superseded
  bool superseded = false;                     ///< whatever becomes of it does not count
  std::optional<queue::Demand> extra_holding;  ///< what its job counts for an extra attempt

  std::string stop_reason;  ///< why it is being stopped, if it is
  Instant stop_since;
  bool stop_sent = false;  ///< to its holder
  bool stop_sent_to_agent = false;

  /// Its name in reports, and the stem of its files in the spool.
  std::string stem() const { return folder + "/" + std::to_string(id); }
  /// Only its dispatcher can move it on, and that one is away.
  bool is_stuck() const { return holder == 0 && order_sent && presence != Presence::running; }
  /// Its dispatcher cannot start it yet, and has said why.
  bool is_waiting() const { return holder != 0 && !started && !latest.message.empty(); }
};

}  // namespace blomers::service
