// How one attempt at a task stands, as its supervisor records it and its dispatcher reports it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::orders {

enum class Outcome {
  running,
  exited,        ///< by itself, with any exit status
  time_limit,    ///< ended for running too long
  memory_limit,  ///< ended for using too much
  stopped,       ///< ended on request, or by its machine's shutdown
  error,         ///< it could not be started, or its files could not be moved
  unreachable,   ///< its node could not be reached, so it never started
  lost,          ///< its node went away under it
  unknown,       ///< it may have run, and may still be running
};

struct Status {
  Outcome outcome = Outcome::running;
  std::optional<Timestamp> started;
  std::optional<Seconds> real;  ///< without `paused`
  std::optional<Seconds> cpu;
  std::optional<Bytes> memory;  ///< now, while it runs; then the peak
  std::optional<int> exit;      ///< 128 plus the signal, if one ended it
  std::string message;
  bool remote = false;   ///< whether its output lies on its node, and not with its dispatcher
  bool refused = false;  ///< unreachable for a cause that waiting will not cure, such as a wrong key
  Seconds paused{0};     ///< for which its node's owner has had it frozen, in all
  bool frozen = false;   ///< now

  bool ended() const { return outcome != Outcome::running; }
  bool succeeded() const { return outcome == Outcome::exited && exit == 0; }
};

std::string_view name_of(Outcome outcome);
std::optional<Outcome> parse_outcome(std::string_view name);

/// For people: "exited with status 3". Safe for a terminal.
std::string describe(const Status& status);

/// A supervisor's form: "OUTCOME STARTED REAL CPU MEMORY EXIT MESSAGE", with "-" for what is not known.
/// REAL may be "REAL+PAUSED", and the OUTCOME of a frozen task is "paused".
std::string status_line(const Status& status);
std::optional<Status> parse_status_line(std::string_view line);

}  // namespace blomers::orders
