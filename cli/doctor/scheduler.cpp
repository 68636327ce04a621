#include "cli/doctor/scheduler.hpp"

#include <fmt/core.h>

#include <map>

#include "cli/doctor/agent.hpp"
#include "cli/doctor/checks.hpp"
#include "cli/doctor/standby.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/advice.hpp"

namespace blomers::doctor {
namespace {

void check_service(Findings& findings, const Json& info) {
  const Json& state = member(info, "state");
  if (member(state, "status") == "failed") {
    findings.fault("its journal cannot be written, so it takes no job: " + state.value("error", ""),
                   "Make room on the disk of its state folder. It recovers by itself.");
  }
  if (const auto error = optional_member<std::string>(member(info, "history"), "error")) {
    findings.warning("its copy of the nodes' histories cannot be written: " + *error,
                     "Make room on the disk of its state folder, or lower history.size.");
  }
  for (const Json& id : member(info, "unreadable_jobs")) {
    findings.fault(fmt::format("job {} cannot be read from the database, so it is set aside", dump_json(id)),
                   fmt::format(R"("blomers explain {}" says why, and what to do.)", dump_json(id)));
  }
  const std::optional<std::string> listen = optional_member<std::string>(info, "listen");
  if (!listen) return;
  const wire::Endpoint endpoint = wire::Endpoint::parse(*listen, wire::scheduler_port);
  const std::vector<wire::SocketAddress> bound = wire::numeric_addresses(endpoint);
  if (bound.empty() || !bound.front().is_local()) return;
  findings.warning(
      fmt::format("it listens only on {}, so its port is closed to other machines", *listen),
      fmt::format("If they are to join, set listen = \"0.0.0.0:{}\" in its settings, and restart it.",
                  endpoint.port));
}

/// Asks the node's agent through the scheduler, whose clock has the skew `reference`.
bool check_live_node(Findings& findings, wire::Client& scheduler, const Json& node, Skew reference) {
  Json snapshot;
  const Json question{{"node", member(node, "id")},
                      {"method", "snapshot"},
                      {"params", {{"resources", {"cpu", "memory", "storage"}}}}};
  try {
    const std::optional<Skew> skew = measure_skew(
        findings.clock(), [&] { return snapshot = scheduler.call("nodes.call", question, answer_timeout); });
    const bool in_sync = !skew || check_skew(findings, *skew - reference, "its clock", "the scheduler's");
    return check_snapshot(findings, snapshot) && in_sync;
  } catch (const Error& error) {
    findings.fault(error.what(), "Run \"blomers doctor\" on the node.");
    return false;
  }
}

/// False if the node has a fault.
bool check_node(Findings& findings, wire::Client& scheduler, const Json& node, Skew reference) {
  const std::string name = node.value("name", "");
  const std::string status = node.value("status", "");
  findings.about("node " + name);
  check_role(findings, node);
  if (status == "paused") findings.ok("it is paused " + node.value("error", ""));
  if (status == "ok" || status == "paused") return check_live_node(findings, scheduler, node, reference);
  const std::string cause = node.value("error", "no cause is known");
  const std::string text = fmt::format("it is {}: {}", status == "stale" ? "down" : status, cause);
  if (status == "drained") {
    findings.warning("it is drained, and gets no new work",
                     "When it is ready, use \"blomers nodes resume\".");
  } else if (status == "unreachable") {
    const wire::Endpoint agent = wire::Endpoint::parse(name, wire::agent_port);
    findings.fault(text,
                   remedy_for(cause, "blomers-agent", agent) +
                       (agent.is_unix() ? "" : R"( An SNMP device is added with "blomers devices add".)"));
  } else if (member(node, "source") == "snmp" &&
             (cause.starts_with("no answer") || cause.starts_with("wrong credentials"))) {
    findings.fault(text, device_remedy(name, cause));
  } else if (status == "conflict") {
    findings.fault(text,
                   "It is a copy of another node. Stop its agent, delete node-id from its state folder, "
                   "and start it.");
  } else {
    findings.fault(
        text, R"(Run "blomers doctor" on the node. If it is gone for good, use "blomers nodes remove".)");
  }
  return false;
}

void check_nodes(Findings& findings, wire::Client& scheduler, Skew reference) {
  const Json listing = scheduler.call("nodes.list", nullptr, answer_timeout);
  const Json& nodes = member(listing, "nodes");
  std::size_t ok = 0;
  for (const Json& node : nodes) ok += check_node(findings, scheduler, node, reference) ? 1 : 0;
  findings.about("scheduler");
  if (nodes.empty()) findings.warning("its pool has no node", "Enrol some with \"blomers invite\".");
  if (ok > 0) findings.ok(fmt::format("healthy nodes: {} of {}", ok, nodes.size()));
}

void check_jobs(Findings& findings, wire::Client& scheduler) {
  const Json listing = scheduler.call("jobs.list", {{"finished", 0}}, answer_timeout);
  std::map<std::string, std::vector<std::string>> undispatched;  // their IDs, by user
  for (const Json& job : member(listing, "jobs")) {
    const std::string id = dump_json(member(job, "id"));
    if (const std::size_t stuck = job.value("stuck", 0U); stuck > 0) {
      findings.warning(fmt::format("job {} of {} has {} that only its absent dispatcher can finish", id,
                                   job.value("user", ""), counted(stuck, "task")),
                       fmt::format(R"("blomers explain {}" says where to start that again.)", id));
    }
    if (!job.value("attended", true) && member(job, "state") != "held")
      undispatched[job.value("user", "")].push_back(id);
  }
  for (const auto& [user, ids] : undispatched) {
    findings.warning(fmt::format("{} has {} with no dispatcher, such as job {}", user,
                                 counted(ids.size(), "job"), ids.front()),
                     fmt::format("To start it, {}.", orders::how_to_get_dispatcher(ids.front(), user)));
  }
}

}  // namespace

void examine_scheduler(Findings& findings, const wire::Target& target) {
  findings.about("scheduler");
  if (target.endpoint.is_unix())
    check_disk(findings, std::filesystem::absolute(target.endpoint.path).parent_path());
  with_connection(findings, "blomers-scheduler", target, [&](wire::Client& scheduler) {
    const Skew skew = check_scheduler_clock(findings, scheduler);
    if (!check_standby(findings, scheduler)) return;
    check_service(findings, scheduler.call("service.info", nullptr, answer_timeout));
    check_nodes(findings, scheduler, skew);
    check_jobs(findings, scheduler);
  });
}

}  // namespace blomers::doctor
