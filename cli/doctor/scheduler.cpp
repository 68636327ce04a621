#include "cli/doctor/scheduler.hpp"

#include <fmt/core.h>

#include "cli/doctor/agent.hpp"
#include "cli/doctor/checks.hpp"
#include "core/json.hpp"

namespace blomers::doctor {
namespace {

void check_service(Findings& examination, const Json& info) {
  const Json& state = member(info, "state");
  if (member(state, "status") == "failed") {
    examination.fault("its journal cannot be written, so it takes no job: " + state.value("error", ""),
                      "Make room on the disk of its state folder. It recovers by itself.");
  }
  const std::optional<std::string> listen = optional_member<std::string>(info, "listen");
  if (!listen) return;
  const wire::Endpoint endpoint = wire::Endpoint::parse(*listen, wire::scheduler_port);
  const std::vector<wire::SocketAddress> bound = wire::numeric_addresses(endpoint);
  if (bound.empty() || !bound.front().is_local()) return;
  examination.warning(
      fmt::format("it listens on {} alone, so its port is closed to other machines", *listen),
      fmt::format("If they are to join, set listen = \"0.0.0.0:{}\" in its settings, and restart it.",
                  endpoint.port));
}

/// Asks the node's agent through the scheduler, whose clock has the skew `reference`.
bool check_live_node(Findings& examination, wire::Client& scheduler, const Json& node, Skew reference) {
  Json snapshot;
  const Json question{{"node", member(node, "id")},
                      {"method", "snapshot"},
                      {"params", {{"resources", {"cpu", "memory", "storage"}}}}};
  try {
    const std::optional<Skew> skew = measure_skew(examination.clock(), [&] {
      return snapshot = scheduler.call("nodes.call", question, answer_patience);
    });
    const bool punctual = !skew || check_skew(examination, *skew - reference, "its clock", "the scheduler's");
    return check_snapshot(examination, snapshot) && punctual;
  } catch (const Error& error) {
    examination.fault(error.what(), "Run \"blomers doctor\" on the node.");
    return false;
  }
}

/// False if the node is unwell.
bool check_node(Findings& examination, wire::Client& scheduler, const Json& node, Skew reference) {
  const std::string name = node.value("name", "");
  const std::string status = node.value("status", "");
  examination.about("node " + name);
  if (status == "ok") return check_live_node(examination, scheduler, node, reference);
  const std::string cause = node.value("error", "no cause is known");
  const std::string text = fmt::format("it is {}: {}", status, cause);
  if (status == "drained") {
    examination.warning("it is drained, and gets no new work",
                        "When it is ready, use \"blomers nodes resume\".");
  } else if (status == "unreachable") {
    examination.fault(text,
                      remedy_for(cause, "blomers-agent", wire::Endpoint::parse(name, wire::agent_port)));
  } else if (status == "conflict") {
    examination.fault(text,
                      "It is a copy of another node. Stop its agent, delete node-id from its state folder, "
                      "and start it.");
  } else {
    examination.fault(
        text, R"(Run "blomers doctor" on the node. If it is gone for good, use "blomers nodes remove".)");
  }
  return false;
}

void check_nodes(Findings& examination, wire::Client& scheduler, Skew reference) {
  const Json listing = scheduler.call("nodes.list", nullptr, answer_patience);
  const Json& nodes = member(listing, "nodes");
  std::size_t well = 0;
  for (const Json& node : nodes) well += check_node(examination, scheduler, node, reference) ? 1 : 0;
  examination.about("scheduler");
  if (nodes.empty()) examination.warning("its pool has no node", "Enrol some with \"blomers invite\".");
  if (well > 0) examination.well(fmt::format("nodes that are well: {} of {}", well, nodes.size()));
}

}  // namespace

void examine_scheduler(Findings& examination, const wire::Target& target) {
  examination.about("scheduler");
  if (target.endpoint.is_unix())
    check_disk(examination, std::filesystem::absolute(target.endpoint.path).parent_path());
  consult(examination, "blomers-scheduler", target, [&](wire::Client& scheduler) {
    const Skew skew = check_scheduler_clock(examination, scheduler);
    check_service(examination, scheduler.call("service.info", nullptr, answer_patience));
    check_nodes(examination, scheduler, skew);
  });
}

}  // namespace blomers::doctor
