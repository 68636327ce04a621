// The delegation of one job, as the home site and the host site each store it.
#pragma once

#include <algorithm>
#include <string_view>

#include "core/backoff.hpp"
#include "scheduler/federation/negotiation/message.hpp"

namespace blomers::federation {

/// A job's ID at this site.
using JobId = std::int64_t;

/// The job is the host's from the moment when the host stores `accepted` until it stores `returned`,
/// and the home site's otherwise. The home site holds it back for as long as it cannot tell which.
struct Agreement {
  enum class Side { home, host };

  Side side = Side::home;
  Contact partner;
  Proposal proposal;
  JobId job = 0;  ///< 0 at a host that never accepted it
  Stage stage = Stage::proposed;
  Timestamp since;
  Timestamp promised_end;
  std::string report;
  bool recalled = false;  ///< home: its user has cancelled it
  bool settled = false;   ///< host: the home site knows that it is over
};

std::string_view name_of(Stage stage);
/// Throws an InputError.
Stage parse_stage(std::string_view name);

/// When to send again what has had no answer: each pause is twice the last, up to a limit.
struct Retry {
  Instant due;
  Seconds pause{0};

  void put_off(Instant now, Seconds first) {
    pause = Backoff{first, first * 32}.after(pause);
    due = now + pause;
  }
};

}  // namespace blomers::federation
