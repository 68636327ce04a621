// The messages between sites. Any message may be lost, late or repeated.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/clock.hpp"
#include "protocol/federation/contact.hpp"

namespace blomers::federation {

/// Of a query or an agreement. Drawn at random, so that a site which restarts repeats none.
using Serial = std::uint64_t;

/// A job as other sites see it.
struct Work {
  std::string kind;   ///< equal for jobs that need the same of a node
  std::string shape;  ///< its tasks, in a form that only a LocalScheduler reads
  Seconds core_time{0};
};

/// The state of an agreement. From `returned` on it is over.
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

/// Keeps a link alive, and lists the sender's neighbours.
struct Heartbeat {
  std::vector<SiteId> neighbours;
  bool is_new_link = false;  ///< the receiver must accept it, even if it has to drop another
};

/// Ends or refuses a link.
struct Disconnect {
  std::optional<Contact> replacement;  ///< a neighbour of the sender's, to stay connected through
};

/// As in BlåtAnt: walks at random, and links the site where it ends to its origin if that shortens a path.
struct Ant {
  Contact origin;
  int steps = 0;
  bool needs_neighbours = false;  ///< the origin is short of neighbours, and takes any
};

// Resource discovery.

struct Query {
  Serial serial = 0;
  Contact origin;
  Serial topic = 0;  ///< what offers are about; the rounds of one search share it
  Work work;
  std::optional<Timestamp> latest;  ///< the latest end that the origin would take
  int hops = 0;                     ///< so far
  int hop_limit = 0;
  int fanout = 0;               ///< the sites that each one passes it to
  bool always_forward = false;  ///< even a site that makes an offer passes it on
  bool survey = false;          ///< it asks what sites have, and no job will follow
};

struct Offer {
  Serial topic = 0;
  int hops = 0;
  Timestamp end;
  std::string profile;  ///< for a survey, in a form that only a LocalScheduler reads
};

// Agreements.

struct Proposal {
  Serial agreement = 0;
  Work work;
  std::optional<Timestamp> latest;
  Timestamp expires;  ///< never accepted after this, so that a host need not remember it for ever
};

/// Cancels the job, or ensures that its proposal is never accepted.
struct Recall {
  Serial agreement = 0;
  Timestamp expires;
};

/// The host's answer to a proposal or a recall, and its notice of each later change.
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

using Message = std::variant<Heartbeat, Disconnect, Ant, Query, Offer, Proposal, Recall, Status, Receipt>;

/// Best-effort delivery of messages. It never calls back into the sender.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual void send(const Contact& to, const Message& message) = 0;
};

}  // namespace blomers::federation
