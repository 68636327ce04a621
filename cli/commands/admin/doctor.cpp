// blomers doctor: finds the usual faults of an installation, and says how to fix each.
#include <fmt/core.h>

#include <memory>

#include "cli/commands/admin/commands.hpp"
#include "cli/doctor/agent.hpp"
#include "cli/doctor/checks.hpp"
#include "cli/doctor/scheduler.hpp"
#include "cli/options/readers.hpp"
#include "core/json.hpp"
#include "wire/access/profile.hpp"

namespace blomers::cli {
namespace {

struct DoctorOptions {
  std::string agent_folder;
  doctor::SnmpAccess snmp;

  void declare(const Command& command) {
    command.option("--state-dir", "DIR", agent_folder, "The agent's state folder (/var/lib/blomers/agent)")
        .option("--snmp", "HOST:PORT", parse_into(snmp.address, doctor::snmp_address),
                "Where the agent's snmpd listens (127.0.0.1:161)")
        .option("--community", "TEXT", snmp.community,
                "An SNMP community that should see the agent's subtree (public)");
  }
};

/// The state folder of the user's own service if that has a socket, or else the system's if it is there.
std::optional<std::filesystem::path> installed_service(std::string_view name) {
  std::error_code ignored;
  std::filesystem::path own = default_state_folder(name);
  if (is_socket(own / wire::control_socket_name, ignored)) return own;
  const std::filesystem::path system = std::filesystem::path("/var/lib/blomers") / name;
  return is_directory(system, ignored) ? std::optional(system) : std::nullopt;
}

/// False if there is no agent to examine.
bool look_at_agent(doctor::Findings& findings, const DoctorOptions& options) {
  const auto folder = options.agent_folder.empty() ? installed_service("agent") : options.agent_folder;
  if (folder) doctor::examine_agent(findings, *folder, options.snmp);
  return folder.has_value();
}

/// False if there is no scheduler to examine.
bool look_at_scheduler(doctor::Findings& findings, const Session& session) {
  std::optional<wire::Membership> membership;
  try {
    membership = wire::Membership::load(wire::user_membership_file());
  } catch (const InputError& error) {
    findings.about("you").fault(error.what(), "Delete that file, and ask for a new invitation.");
    return true;
  }
  std::optional<wire::Target> target;
  if (session.has_scheduler()) {
    target = session.target();
  } else if (const auto folder = installed_service("scheduler")) {
    target = {wire::Endpoint::unix_socket(*folder / wire::control_socket_name)};
  }
  if (!target) return false;
  const bool shows_certificate = target->tls && target->token.empty() && membership;
  if (!shows_certificate || doctor::check_certificate(findings.about("you"), *membership))
    doctor::examine_scheduler(findings, *target);
  return true;
}

}  // namespace

void add_doctor(Session& session) {
  const auto options = std::make_shared<DoctorOptions>();
  const auto examine = [options, &session](bool agent, bool scheduler) -> Command::Action {
    return [=, &session] {
      doctor::Findings findings(system_clock());
      const bool has_agent = agent && look_at_agent(findings, *options);
      const bool has_scheduler = scheduler && look_at_scheduler(findings, session);
      if (!has_agent && !has_scheduler) {
        findings.about("this machine")
            .fault("there is nothing to examine",
                   "Name an agent's folder with --state-dir, or a scheduler with --server.");
      }
      if (!session.print_if_json(findings.to_json())) fmt::print("{}", findings.to_text());
      return findings.faults() == 0 ? ExitStatus::done : ExitStatus::failed;
    };
  };
  const Command both = session.command("doctor", "Find the usual faults, and say how to fix each");
  options->declare(both);
  both.example("blomers doctor").action(examine(true, true));

  const Command agent =
      session.command(both, "agent", "Examine only this machine's agent, and its connection to the pool");
  options->declare(agent);
  agent.example("blomers doctor agent --community secret").action(examine(true, false));

  session.command(both, "scheduler", "Examine only the scheduler and its nodes")
      .example("blomers doctor scheduler --json")
      .action(examine(false, true));
}

}  // namespace blomers::cli
