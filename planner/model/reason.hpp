// Why a task cannot be placed, as data with its numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace blomers::model {

/// One cause, with all the nodes that it rules out. Amounts are cores, bytes, units or seconds.
/// Why a node is unavailable if it is only watched, and never takes work.
constexpr std::string_view monitored = "monitored";

struct Reason {
  enum class Kind {
    no_nodes,       ///< the pool is empty
    unavailable,    ///< `subject` is "stale", "drained" and so on
    cores,          ///< `available` is the most that one of these nodes offers, `total` the most one has
    memory,         ///< likewise
    disk,           ///< likewise
    resource,       ///< `subject` is a node's resource
    pool_resource,  ///< `subject` is a resource of the whole pool
    software,       ///< `subject` is not installed
    version,        ///< `subject` is installed as `found`, which is not within `wanted`
    site,           ///< the node is not at a `wanted` location
    node,           ///< the node is not a `wanted` one
    user,           ///< the owner does not admit the user `subject`
    hours,          ///< the task is longer than any period of the hours `found`
    node_count,     ///< fewer nodes fit than it needs at once
    predecessor,    ///< it waits for `subject`, which is unplaced
    no_room,        ///< it fits, but the planner found no time for it
  };
  static constexpr std::size_t max_named_nodes = 8;

  Kind kind = Kind::no_nodes;
  std::string subject;
  std::string wanted;
  std::string found;
  double needed = 0;
  double available = 0;
  double total = 0;
  int node_count = 0;              ///< how many nodes this rules out
  std::vector<std::string> nodes;  ///< the first few of them

  friend bool operator==(const Reason&, const Reason&) = default;
};

/// "a, b, c and 9 more", for a terminal, from the first `names` of `count`.
std::string some_names(const std::vector<std::string>& names, std::size_t count);

/// The name in JSON, such as "pool_resource".
std::string_view kind_name(Reason::Kind kind);

/// Throws an InputError if there is no such kind.
Reason::Kind parse_reason_kind(std::string_view name);

/// For people, and safe for a terminal: "needs 64 GiB of memory, but 2 nodes (n1, n2) offer at most 32 GiB".
std::string describe(const Reason& reason);

/// What would remove the reason: "ask for at most 32 GiB of memory, or add a larger node".
std::string remedy(const Reason& reason);

}  // namespace blomers::model
