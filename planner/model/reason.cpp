#include "planner/model/reason.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "planner/model/gpus.hpp"
#include "planner/model/limits.hpp"

namespace blomers::model {
namespace {

using ReasonKind = Reason::Kind;

constexpr std::array<std::string_view, 16> reason_kind_names{
    "no_nodes", "unavailable", "cores", "memory", "disk",  "resource",   "pool_resource", "software",
    "version",  "site",        "node",  "user",   "hours", "node_count", "predecessor",   "no_room"};

/// "node n1" or "12 nodes (n1, n2, n3 and 9 more)", with the verb in the number that suits.
std::string nodes_that(const Reason& reason, std::string_view one, std::string_view many) {
  if (reason.node_count == 1 && !reason.nodes.empty()) {
    return fmt::format("node {} {}", printable(reason.nodes[0]), one);
  }
  return fmt::format("{} nodes ({}) {}", reason.node_count, some_names(reason.nodes, reason.node_count),
                     many);
}

std::string amount_text(const Reason& reason, double amount) {
  if (reason.kind == ReasonKind::memory || reason.kind == ReasonKind::disk) {
    return format_bytes({static_cast<std::int64_t>(std::clamp(amount, 0.0, 0x1p62))});
  }
  return fmt::format("{:.0f}", amount);
}

/// "4 cores", "2 GiB of memory" or "2 of gpu".
std::string amount_with_name(const Reason& reason, double amount) {
  const std::string number = amount_text(reason, amount);
  if (reason.kind == ReasonKind::cores) return number + (amount == 1 ? " core" : " cores");
  if (reason.subject == gpu_resource && !reason.wanted.empty())
    return fmt::format("{} {}", amount_text(Limit::Measure::gpus, amount), printable(reason.wanted));
  if (reason.subject.empty()) return fmt::format("{} of {}", number, kind_name(reason.kind));
  return fmt::format("{} of {}", number, in_quotes(reason.subject));
}

/// Then `wanted` is the filter, and `found` the best GPU that there is.
bool has_gpu_filter(const Reason& reason) {
  return reason.kind == ReasonKind::resource && !reason.wanted.empty();
}

/// For these kinds, `found` is a name that the nodes have, and that the task has written in other letter
/// case.
bool differs_only_in_case(const Reason& reason) {
  return !reason.found.empty() && !has_gpu_filter(reason) &&
         (reason.kind == ReasonKind::software || reason.kind == ReasonKind::resource ||
          reason.kind == ReasonKind::site || reason.kind == ReasonKind::node);
}

/// Every machine has some memory and disk, so a total of 0 means that nobody has said how much.
bool is_undeclared(const Reason& reason) {
  return (reason.kind == ReasonKind::memory || reason.kind == ReasonKind::disk) && reason.total == 0;
}

std::string describe_shortage(const Reason& reason) {
  if (is_undeclared(reason)) {
    return fmt::format("needs {}, but {} none declared in the pool file, and none measured",
                       amount_with_name(reason, reason.needed), nodes_that(reason, "has", "have"));
  }
  const bool none = reason.available == 0;
  std::string text = fmt::format("needs {}, but {} {}", amount_with_name(reason, reason.needed),
                                 nodes_that(reason, "offers", none ? "offer" : "offer at most"),
                                 none ? "none" : amount_text(reason, reason.available));
  if (reason.total > reason.available) {
    text += fmt::format(" (of {}: the rest is used by others or {})", amount_text(reason, reason.total),
                        reason.subject == gpu_resource ? "has failed" : "kept by the owner");
  }
  if (has_gpu_filter(reason) && !reason.found.empty()) text += "; there is " + printable(reason.found);
  return text;
}

/// For a `pool_resource` that is a quota, which `found` names.
std::string quota_amount(const Reason& reason, double amount) {
  if (reason.subject == gpu_resource) return amount_text(Limit::Measure::gpus, amount);
  return amount_text(reason.subject == "cores" ? Limit::Measure::cores : Limit::Measure::memory, amount);
}

std::string shortage_remedy(const Reason& reason) {
  if (is_undeclared(reason))
    return fmt::format(R"(declare it in the pool file, as in <node {}="100GiB">)", kind_name(reason.kind));
  std::string more = reason.total >= reason.needed
                         ? "wait until others use less"
                         : fmt::format("add a node with {}", amount_with_name(reason, reason.needed));
  if (reason.total >= reason.needed && reason.subject != gpu_resource) more += ", or raise the owner's share";
  if (reason.available == 0) return more;
  return fmt::format("ask for at most {}, or {}", amount_with_name(reason, reason.available), more);
}

}  // namespace

std::string some_names(const std::vector<std::string>& names, std::size_t count) {
  const std::size_t shown = std::min<std::size_t>(names.size(), count <= 4 ? 4 : 3);
  std::string text;
  for (std::size_t at = 0; at < shown; ++at) text.append(at > 0 ? ", " : "").append(printable(names[at]));
  return count > shown ? fmt::format("{} and {} more", text, count - shown) : text;
}

std::string_view kind_name(Reason::Kind kind) {
  return reason_kind_names.at(static_cast<std::size_t>(kind));
}

Reason::Kind parse_reason_kind(std::string_view name) {
  const auto* const found = std::ranges::find(reason_kind_names, name);
  if (found == reason_kind_names.end()) throw InputError(in_quotes(name) + " is not a kind of reason");
  return static_cast<ReasonKind>(found - reason_kind_names.begin());
}

std::string describe(const Reason& reason) {
  const std::string subject = printable(reason.subject);
  const std::string wanted = printable(reason.wanted);
  const std::string found = printable(reason.found);
  switch (reason.kind) {
    case ReasonKind::no_nodes:
      return "the pool has no nodes";
    case ReasonKind::unavailable:
      if (subject == monitored)
        return nodes_that(reason, "is only monitored, and takes no work",
                          "are only monitored, and take no work");
      return fmt::format("{} {}", nodes_that(reason, "is", "are"), subject == "stale" ? "down" : subject);
    case ReasonKind::cores:
    case ReasonKind::memory:
    case ReasonKind::disk:
    case ReasonKind::resource:
      return describe_shortage(reason);
    case ReasonKind::pool_resource:
      if (!found.empty()) {
        return fmt::format("needs {}, but {} allows {}", quota_amount(reason, reason.needed), found,
                           quota_amount(reason, reason.available));
      }
      return fmt::format("needs {}, but the pool has {:.0f}", amount_with_name(reason, reason.needed),
                         reason.available);
    case ReasonKind::software:
      return fmt::format("needs the software {}, which {}", subject, nodes_that(reason, "lacks", "lack"));
    case ReasonKind::version:
      return fmt::format("needs {} {}, but {} {}", subject, wanted, nodes_that(reason, "has", "have"),
                         found.empty() ? "an unknown version" : found);
    case ReasonKind::site:
      return fmt::format("must run at location {}, but {} elsewhere", wanted,
                         nodes_that(reason, "is", "are"));
    case ReasonKind::node:
      return fmt::format("must run on {}, which {} not", wanted, nodes_that(reason, "is", "are"));
    case ReasonKind::user:
      return fmt::format("{} not admit {}", nodes_that(reason, "does", "do"),
                         subject.empty() ? "jobs with no user" : "the user " + subject);
    case ReasonKind::hours:
      return fmt::format("takes {} without a break, but {} open for at most {} ({})",
                         format_duration(Seconds{reason.needed}), nodes_that(reason, "is", "are"),
                         format_duration(Seconds{reason.available}), found);
    case ReasonKind::node_count:
      return fmt::format("needs {:.0f} nodes at once, but only {:.0f} can take it", reason.needed,
                         reason.available);
    case ReasonKind::predecessor:
      return fmt::format("waits for {}, which is unplaced", subject);
    case ReasonKind::no_room:
      break;
  }
  return "its nodes are never open and free for long enough";
}

std::string remedy(const Reason& reason) {
  if (differs_only_in_case(reason))
    return fmt::format("letter case matters: did you mean {}?", in_quotes(reason.found));
  const std::string subject = printable(reason.subject);
  switch (reason.kind) {
    case ReasonKind::no_nodes:
      return "add a node";
    case ReasonKind::unavailable:
      if (subject == monitored)
        return R"(set role = "compute" in the agent's settings, if the node is meant to take work)";
      if (subject == "paused") return "wait until its owner has finished with it";
      return reason.subject == "drained" ? "put a drained node back into service"
                                         : "check that the node is up and that its agent can be reached";
    case ReasonKind::cores:
    case ReasonKind::memory:
    case ReasonKind::disk:
    case ReasonKind::resource:
      return shortage_remedy(reason);
    case ReasonKind::pool_resource:
      if (!reason.found.empty()) return "ask for less, or ask an administrator to raise the quota";
      return fmt::format("ask for less, or give the pool {}", amount_with_name(reason, reason.needed));
    case ReasonKind::software:
      return fmt::format("install {} on a node, or check the package's name", subject);
    case ReasonKind::version:
      return fmt::format("install {} {}, or widen the range", subject, printable(reason.wanted));
    case ReasonKind::site:
    case ReasonKind::node:
      return fmt::format("name another {}, or turn the need into a preference",
                         reason.kind == ReasonKind::site ? "location" : "node");
    case ReasonKind::user:
      return "ask the node's owner to admit the job's user";
    case ReasonKind::hours:
    case ReasonKind::no_room:
      return "cut the task into shorter ones, or ask the nodes' owners for longer hours";
    case ReasonKind::node_count:
      return fmt::format("lower its nodes to {:.0f}, or add nodes that can take it", reason.available);
    case ReasonKind::predecessor:
      break;
  }
  return fmt::format("make {} fit", subject);
}

}  // namespace blomers::model
