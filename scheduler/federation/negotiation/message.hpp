// All that sites say to each other. Any message may be lost, late or repeated.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/clock.hpp"

namespace blomers::federation {

using SiteId = std::string;
/// Of a query or an agreement. Drawn at random, so that a site which restarts repeats none.
using Serial = std::uint64_t;

struct Contact {
  SiteId id;
  std::string name;
  std::string address;  ///< HOST:PORT, if it has one
  std::string socket;   ///< for sites on the same machine

  friend bool operator==(const Contact&, const Contact&) = default;
};

/// A job as other sites see it.
struct Work {
  std::string kind;   ///< equal for jobs that need the same of a node
  std::string shape;  ///< its tasks, in a form that only a LocalScheduler reads
  Seconds core_time{0};
};

/// How an agreement stands. From `returned` on it is over.
enum class Stage {
  proposed,  ///< only the home site is ever here: it does not know yet what the host has decided
  accepted,
  returned,  ///< refused, or given back before any of it ran
  done,
  failed,
  cancelled,
};

constexpr bool is_over(Stage stage) {
  return stage >= Stage::returned;
}

// The overlay.

/// "You are my neighbour, and these are my others."
struct Beat {
  std::vector<SiteId> neighbours;
  bool insist = false;  ///< the link is new: make room for it
};

/// "You are not my neighbour."
struct Parting {
  std::optional<Contact> instead;  ///< a neighbour of the sender's, to stay connected through
};

/// Walks at random, and links the site where it ends to its origin if that shortens a path.
struct Ant {
  Contact origin;
  int steps = 0;
  bool hungry = false;  ///< the origin is short of neighbours, and takes any
};

// Finding.

struct Query {
  Serial serial = 0;
  Contact origin;
  Serial topic = 0;  ///< what offers are about; the rounds of one search share it
  Work work;
  std::optional<Timestamp> latest;  ///< the latest end that the origin would take
  int hops = 0;                     ///< so far
  int hop_limit = 0;
  int fanout = 0;       ///< the sites that each one passes it to
  bool onward = false;  ///< even a site that makes an offer passes it on
  bool survey = false;  ///< it asks what sites have, and no job will follow
};

struct Offer {
  Serial topic = 0;
  int hops = 0;
  Timestamp end;
  std::string profile;  ///< for a survey, in a form that only a LocalScheduler reads
};

// Agreeing.

struct Proposal {
  Serial agreement = 0;
  Work work;
  std::optional<Timestamp> latest;
  Timestamp expires;  ///< never accepted after this, so that a host need not remember it for ever
};

/// Cancels the job, or sees to it that its proposal is never accepted.
struct Recall {
  Serial agreement = 0;
  Timestamp expires;
};

/// The host's answer to a proposal or a recall, and its word of each later change.
struct Status {
  Serial agreement = 0;
  Stage stage = Stage::returned;
  Timestamp promised_end;
  std::string report;  ///< how the job is going, in a form that only a LocalScheduler reads
};

/// The home site has the end of the agreement on disk.
struct Receipt {
  Serial agreement = 0;
};

using Message = std::variant<Beat, Parting, Ant, Query, Offer, Proposal, Recall, Status, Receipt>;

/// Carries messages, or loses them. It never calls back into the sender.
class Post {
 public:
  virtual ~Post() = default;
  virtual void send(const Contact& to, const Message& message) = 0;
};

}  // namespace blomers::federation
