// The machines that work is planned onto, and the links between them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/software/version.hpp"
#include "core/units.hpp"
#include "planner/model/hours.hpp"

namespace blomers::model {

struct Software {
  std::multimap<std::string, std::string, std::less<>> versions;  ///< by package, which may have several
  VersionRules rules = VersionRules::generic;
};

/// Countable things, such as GPUs or licences, by name.
using Resources = std::map<std::string, int, std::less<>>;

struct Sizes {
  int cores = 0;
  Bytes memory;
  Bytes disk;

  friend auto operator<=>(const Sizes&, const Sizes&) = default;
};

/// What a node's owner allows.
struct OwnerRules {
  std::vector<std::string> users;  ///< anyone, if empty
  WeeklyHours hours;               ///< a task must start and end within one open period
  double share = 1;                ///< of the node's cores, memory and disk

  friend bool operator==(const OwnerRules&, const OwnerRules&) = default;
};

/// What others are forecast to use of a node, from the entry before until `until`.
struct OutsideUse {
  Timestamp until;
  Sizes used;

  friend bool operator==(const OutsideUse&, const OutsideUse&) = default;
};

struct Gpu {
  enum class State {
    offered,
    contended,   ///< others came while our tasks held it: it counts for those, but no new task gets it
    busy,        ///< others are using it
    failed,      ///< it is lost, or cannot be read
    integrated,  ///< it is part of the processor, and is offered only if a pool file declares it
  };

  std::string id;      ///< what selects it in CUDA_VISIBLE_DEVICES and its kin; unique on its node
  std::string vendor;  ///< "nvidia", "amd" or "intel"; empty if not known
  std::string model;
  Bytes memory;  ///< 0 if not known
  Bytes used_by_others;
  State state = State::offered;

  friend auto operator<=>(const Gpu&, const Gpu&) = default;
};

/// A time in which a node takes no work.
struct Drain {
  Timestamp from;
  std::optional<Timestamp> until;
  std::string reason;

  friend bool operator==(const Drain&, const Drain&) = default;
};

struct Node {
  std::string name;
  std::string site;  ///< its location
  double speed = 1;
  Sizes total{.cores = 1};
  Sizes used_by_others;  ///< measured, and never counting our own tasks
  /// Null for none. Nodes that share the pointer are matched once.
  std::shared_ptr<const Software> software;
  Resources resources;
  OwnerRules rules;
  std::string unavailable;  ///< why it takes no new work, such as "stale" (down) or "drained"; or empty
  /// In order of time, and never below `used_by_others`, which holds after the last.
  std::vector<OutsideUse> forecast;
  double load_factor = 1;  ///< by which outside load has lowered `speed`
  std::vector<Gpu> gpus;   ///< the resource "gpu" counts those that are offered or contended
  std::vector<Drain> drains;
};

/// What a plan may use: the total less what others use, and at most the owner's share.
Sizes offered(const Node& node);
/// The same while others use this much.
Sizes offered(const Node& node, const Sizes& used);

/// The bandwidth between two locations, both ways, or within one if they are the same.
struct Link {
  std::string from;
  std::string to;
  BytesPerSecond bandwidth;
};

/// Data moves in no time on one node, and wherever no bandwidth is given.
struct Network {
  std::optional<BytesPerSecond> within_sites;
  std::optional<BytesPerSecond> between_sites;
  std::vector<Link> links;  ///< these override the two above

  /// Whether any transfer takes time.
  bool limited() const { return within_sites || between_sites || !links.empty(); }

  /// Between two different nodes at these locations.
  std::optional<BytesPerSecond> bandwidth(std::string_view from, std::string_view to) const;
};

/// The most that the tasks of one user, or of a group together, may hold at once.
struct Quota {
  std::string user;                  ///< "*" for each user who has none of their own; empty for a group's
  std::string group;                 ///< empty for a user's
  std::vector<std::string> members;  ///< of the group
  bool system_group = false;         ///< no members were listed, so the system says who they are
  std::optional<int> cores;
  std::optional<int> gpus;
  std::optional<Bytes> memory;
  std::optional<int> queued;  ///< tasks that have not ended

  friend bool operator==(const Quota&, const Quota&) = default;
};

struct Pool {
  std::vector<Node> nodes;
  Resources resources;  ///< shared by all nodes. A name here is never looked for on a node.
  Network network;
  std::vector<Quota> quotas;
};

/// A node in a pool file, which says only what its author wrote.
struct NodeEntry {
  std::string name;
  std::optional<std::string> site;
  std::optional<double> speed;
  std::optional<int> cores;
  std::optional<Bytes> memory;
  std::optional<Bytes> disk;
  std::shared_ptr<const Software> software;
  Resources resources;
  OwnerRules rules;
  bool drained = false;
  bool dedicated = false;  ///< nobody sits at it, so tasks there need not yield
  std::vector<Gpu> gpus;   ///< each with only what the file says of it
};

struct PoolFile {
  std::vector<NodeEntry> nodes;
  Resources resources;
  Network network;
  std::map<std::string, double, std::less<>> shares;  ///< users' fair shares; 1 for those not named
  std::vector<Quota> quotas;
};

/// The pool that a file describes on its own: one core, no memory, no disk and speed 1 by default.
Pool make_pool(const PoolFile& file);

/// Overrides measured nodes with a file, by name: what it gives replaces what was measured, and its
/// software is added. Entries with no measured node are ignored.
void lay_over(const PoolFile& file, Pool& measured);

}  // namespace blomers::model
