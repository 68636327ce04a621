#include "cli/doctor/agent.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "cli/doctor/checks.hpp"
#include "cli/doctor/owner.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::doctor {
namespace {

constexpr std::string_view enrol_remedy =
    "Run \"blomers invite\" on the scheduler, then run the command that it prints here, as root.";

/// Connects to the scheduler as the node would. False if that finds a fault.
bool check_pool_connection(Findings& findings, const std::filesystem::path& file) {
  if (::access(file.c_str(), R_OK) != 0 && errno == EACCES) {
    findings.skipped("the node's certificate and clock were not checked", "Run this as root.");
    return true;
  }
  std::optional<wire::Membership> membership;
  try {
    membership = wire::Membership::load(file);
  } catch (const InputError& error) {
    findings.fault(error.what(), fmt::format("Delete that file. {}", enrol_remedy));
    return false;
  }
  if (!membership) return true;
  return check_certificate(findings, *membership) &&
         with_connection(findings, "blomers-scheduler", membership->target(),
                         [&](wire::Client& scheduler) { check_scheduler_clock(findings, scheduler); });
}

/// `status` is what the agent itself says.
void check_pool_status(Findings& findings, const Json& status) {
  const std::string state = status.value("state", "");
  const std::string scheduler = status.value("scheduler", "");
  const std::string cause = status.value("error", "it is still connecting");
  if (state == "attached") return findings.ok("the node is in the pool of " + scheduler);
  if (state == "alone" && !status.contains("error")) {
    return findings.skipped(
        "the node is enrolled in no pool",
        fmt::format("Ignore this if a scheduler connects to it. Otherwise: {}", enrol_remedy));
  }
  findings.fault("the node is not in its pool: " + cause,
                 state == "connecting" ? remedy_for(cause, "blomers-scheduler",
                                                    wire::Endpoint::parse(scheduler, wire::scheduler_port))
                                       : std::string(enrol_remedy));
}

/// One finding for a device, whose resources usually all fail for the same cause.
void check_device(Findings& findings, wire::Client& agent, const Json& node) {
  const std::string name = node.value("name", "");
  findings.about("device " + name);
  const Json snapshot = agent.call(
      "snapshot", {{"node", member(node, "id")}, {"resources", {"cpu", "memory", "network", "storage"}}},
      answer_timeout);
  for (const auto& [resource, report] : member(snapshot, "resources").items()) {
    const std::string status = report.value("status", "");
    if (status == "ok" || status == "absent") continue;
    const std::string cause = report.value("error", "");
    if (!report.contains("time"))
      return findings.skipped("it is not measured yet", "Try again in a few seconds.");
    return findings.fault(fmt::format("its {} report is {}: {}", resource, status, cause),
                          device_remedy(name, cause));
  }
  findings.ok("it answers");
}

}  // namespace

std::string device_remedy(const std::string& name, std::string_view cause) {
  const std::string_view first =
      cause.starts_with("wrong credentials")
          ? "Correct its credentials"
          : "Check that it is on, that its agent may reach its UDP port, and that its credentials are right";
  return fmt::format(
      "{}. To change them, use \"blomers devices remove\" and \"add\", or edit its [[device]] in the agent's "
      "settings. Then run \"blomers devices test\" on {}.",
      first, in_quotes(name));
}

void check_role(Findings& findings, const Json& node) {
  if (member(node, "source") != "snmp" || node.contains("role")) return;
  findings.warning(
      fmt::format("the device {} has no role, so it may be given work", in_quotes(node.value("name", ""))),
      R"(Add role = "monitor" or role = "compute" to its [[device]] in the agent's settings.)");
}

bool check_snapshot(Findings& findings, const Json& snapshot) {
  bool ok = true;
  for (const auto& [resource, report] : member(snapshot, "resources").items()) {
    const std::string status = report.value("status", "");
    if (status == "ok" || status == "absent") continue;
    ok = false;
    findings.fault(fmt::format("the {} report is {}: {}", resource, status, report.value("error", "")),
                   fmt::format("See \"journalctl -u blomers-agent\" on the node, or switch the subagent off "
                               "with \"blomers configure --node NODE {}.enabled=false\".",
                               resource));
  }
  const Json& history = member(snapshot, "history");
  if (history.contains("loss"))
    findings.warning(
        "its earlier history is lost: " + history.value("loss", ""),
        "Check the disk of the agent's state folder. To get the history back, restore a backup.");
  if (member(history, "status") != "failed") return ok;
  findings.fault(
      "the history cannot be written: " + history.value("error", ""),
      "Make room on the disk of the agent's state folder, and check that the agent's user owns it.");
  return false;
}

void examine_agent(Findings& findings, const std::filesystem::path& state_folder, const SnmpAccess& snmp) {
  check_disk(findings.about("agent"), state_folder);
  Json pool_status;
  Json owner_status;
  std::string agentx;
  std::string agentx_error;
  const wire::Target socket{wire::Endpoint::unix_socket(state_folder / wire::control_socket_name)};
  const bool answers = with_connection(findings, "blomers-agent", socket, [&](wire::Client& agent) {
    const Json snapshot = agent.call("snapshot", nullptr, answer_timeout);
    agentx_error = optional_member<std::string>(member(snapshot, "agentx"), "error").value_or("");
    if (check_snapshot(findings, snapshot)) findings.ok("its subagents and its history are healthy");
    const Json listing = agent.call("nodes.list", nullptr, answer_timeout);
    for (const Json& node : member(listing, "nodes")) check_role(findings, node);
    for (const Json& node : member(listing, "nodes")) {
      if (member(node, "source") == "snmp" && member(node, "id") != member(snapshot, "id"))
        check_device(findings, agent, node);
    }
    findings.about("agent");
    pool_status = agent.call("pool.status", nullptr, answer_timeout);
    const Json settings = agent.call("settings.get", nullptr, answer_timeout);
    agentx = optional_member<std::string>(member(settings, "settings"), "agentx").value_or("");
    if (listing.contains("owner") && member(member(settings, "settings"), "role") != "monitor")
      owner_status = agent.call("owner.status", {{"check", true}}, answer_timeout);
  });
  if (check_pool_connection(findings.about("pool"), state_folder / wire::membership_file_name) && answers)
    check_pool_status(findings, pool_status);
  if (!owner_status.is_null()) check_protection(findings.about("owner"), owner_status, "/");
  if (!agentx.empty()) examine_snmp(findings.about("snmp"), agentx, agentx_error, snmp);
}

}  // namespace blomers::doctor
