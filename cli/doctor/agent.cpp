#include "cli/doctor/agent.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "cli/doctor/checks.hpp"
#include "core/json.hpp"

namespace blomers::doctor {
namespace {

constexpr std::string_view enrol_remedy =
    "Run \"blomers invite\" on the scheduler, and here as root the command that it prints.";

/// Takes the node's own way to its scheduler. False if that has shown a fault.
bool check_way_to_pool(Findings& examination, const std::filesystem::path& file) {
  if (::access(file.c_str(), R_OK) != 0 && errno == EACCES) {
    examination.skipped("the node's certificate and clock were not checked", "Run this as root.");
    return true;
  }
  std::optional<wire::Membership> membership;
  try {
    membership = wire::Membership::load(file);
  } catch (const InputError& error) {
    examination.fault(error.what(), fmt::format("Delete that file. {}", enrol_remedy));
    return false;
  }
  if (!membership) return true;
  return check_certificate(examination, *membership) &&
         consult(examination, "blomers-scheduler", membership->target(),
                 [&](wire::Client& scheduler) { check_scheduler_clock(examination, scheduler); });
}

/// `status` is what the agent itself says.
void check_standing(Findings& examination, const Json& status) {
  const std::string state = status.value("state", "");
  const std::string scheduler = status.value("scheduler", "");
  const std::string cause = status.value("error", "it is still dialling");
  if (state == "attached") return examination.well("the node is in the pool of " + scheduler);
  if (state == "alone" && !status.contains("error")) {
    return examination.skipped("the node is enrolled in no pool",
                               fmt::format("Unless a scheduler dials it: {}", enrol_remedy));
  }
  examination.fault("the node is not in its pool: " + cause,
                    state == "connecting" ? remedy_for(cause, "blomers-scheduler",
                                                       wire::Endpoint::parse(scheduler, wire::scheduler_port))
                                          : std::string(enrol_remedy));
}

}  // namespace

bool check_snapshot(Findings& examination, const Json& snapshot) {
  bool well = true;
  for (const auto& [resource, report] : member(snapshot, "resources").items()) {
    const std::string status = report.value("status", "");
    if (status == "ok" || status == "absent") continue;
    well = false;
    examination.fault(
        fmt::format("the {} report is {}: {}", resource, status, report.value("error", "")),
        fmt::format("See \"journalctl -u blomers-agent\" on the node, or switch the subagent off "
                    "with \"blomers configure --node NODE {}.enabled=false\".",
                    resource));
  }
  const Json& history = member(snapshot, "history");
  if (member(history, "status") != "failed") return well;
  examination.fault(
      "the history cannot be written: " + history.value("error", ""),
      "Make room on the disk of the agent's state folder, and see that the agent's user owns it.");
  return false;
}

void examine_agent(Findings& examination, const std::filesystem::path& state_folder, const SnmpAccess& snmp) {
  check_disk(examination.about("agent"), state_folder);
  Json standing;
  std::string agentx;
  std::string agentx_error;
  const wire::Target socket{wire::Endpoint::unix_socket(state_folder / wire::control_socket_name)};
  const bool answers = consult(examination, "blomers-agent", socket, [&](wire::Client& agent) {
    const Json snapshot = agent.call("snapshot", nullptr, answer_patience);
    agentx_error = optional_member<std::string>(member(snapshot, "agentx"), "error").value_or("");
    if (check_snapshot(examination, snapshot)) examination.well("its subagents and its history are well");
    standing = agent.call("pool.status", nullptr, answer_patience);
    const Json settings = agent.call("settings.get", nullptr, answer_patience);
    agentx = optional_member<std::string>(member(settings, "settings"), "agentx").value_or("");
  });
  if (check_way_to_pool(examination.about("pool"), state_folder / wire::membership_file_name) && answers)
    check_standing(examination, standing);
  if (!agentx.empty()) examine_snmp(examination.about("snmp"), agentx, agentx_error, snmp);
}

}  // namespace blomers::doctor
