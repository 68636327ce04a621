// An attempt that is handed to a batch system, and followed through its record in a spool that the nodes
// share.
#pragma once

#include <optional>
#include <string>

#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// A batch job runs the attempt only if it can claim its record. We give an attempt up as never started only
/// after claiming the record ourselves, so no misreading of the batch system can run a task twice.
struct BatchAttempt {
  BatchAttempt(const Order& given_order, Engine::Listener given_listener);

  /// Takes news from its record, and tells the listener of progress, but not of an end.
  void read_record(const Spool& spool, Instant now);
  /// Records `status` as its end, unless a batch job has claimed its record or the spool is full.
  bool withdraw(const Spool& spool, const Status& status) const;
  /// Whether it is known to have started, or a record of that may have been deleted.
  bool may_have_run(const Spool& spool) const;
  /// Its end, if its batch job is over and has recorded none.
  Status unrecorded_end(const Spool& spool) const;
  /// Tells the listener why it has not started, if that is news.
  void report_waiting(const std::string& cause);

  Order order;
  Engine::Listener listener;
  Timestamp given;                    ///< when it was first ordered
  Instant changed;                    ///< what the batch system was asked before this is out of date
  Instant next_read;                  ///< of its record
  Status latest;                      ///< as last reported, or its recorded end
  std::optional<Instant> gone_since;  ///< the batch system is done with it, and its record has no end
  bool ran = false;
  bool stop_sent = false;
};

/// A record is read less often as its attempt ages, since the spool is on a shared file system.
constexpr Seconds shortest_read_period{0.5};
constexpr Seconds longest_read_period{5};
/// For a network file system to show a new record.
constexpr Seconds longest_record_wait{65};
/// For the record of a job that was killed, and so may have left none.
constexpr Seconds short_record_wait{4};

/// It identifies the attempt in the batch system, which may use a job's ID again.
std::string batch_name(const Order& order);

/// The time to ask of the batch system for a task with a limit. It lets the supervisor act first.
std::optional<Seconds> batch_time_limit(const Order& order);

}  // namespace blomers::dispatch
