#include "cli/doctor/snmp.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::doctor {
namespace {

constexpr std::string_view system_agentx_socket = "/var/agentx/master";

/// The sockets that have this path: none without a listener, and one more for each client that it has.
std::size_t sockets_at(std::string_view path) {
  const std::string table = read_file("/proc/net/unix", mebibytes(64));
  const std::string ending = fmt::format(" {}", path);
  return std::ranges::count_if(split(table, "\n"),
                               [&](std::string_view line) { return line.ends_with(ending); });
}

/// Asks with the tool that an administrator would use, which spares every other command Net-SNMP's libraries.
void check_view(Findings& findings, const wire::Endpoint& address, const std::string& community) {
  const std::string subtree = "." + snmp::format_oid(snmp::blomers_oid({}));
  const std::string where = address.to_string();
  const ProgramResult query = run_program("snmpgetnext",
                                          {"-v2c", "-c", community, "-m", "", "-On", "-t", "2", "-r", "1",
                                           (where.starts_with('[') ? "udp6:" : "udp:") + where, subtree},
                                          Seconds{30}, mebibytes(1));
  if (query.status == ProgramResult::Status::not_installed)
    return findings.skipped("snmpd's view was not checked", "Install snmpgetnext: \"apt install snmp\".");
  const std::vector<std::string_view> lines = split(query.output, "\n");
  const auto answer =
      std::ranges::find_if(lines, [](std::string_view line) { return line.starts_with(".1."); });
  if (answer == lines.end()) {
    // snmpd ignores a community that it does not know, so silence need not be a fault.
    findings.warning(fmt::format("snmpd does not answer at {}, so its view was not checked", where),
                     "Give its agentaddress with --snmp, and one of its communities with --community.");
  } else if (answer->starts_with(subtree + '.')) {
    findings.ok(fmt::format("snmpd at {} shows the agent's subtree", where));
  } else {
    findings.fault(
        fmt::format("snmpd at {} answers, but this community's view hides the agent's subtree", where),
        fmt::format("Add \"view systemonly included {}\", with your view's name, to snmpd's settings "
                    "in /etc/snmp, and restart snmpd.",
                    subtree));
  }
}

}  // namespace

wire::Endpoint snmp_address(std::string_view text) {
  wire::Endpoint address = wire::Endpoint::parse(text, 161);
  if (address.is_unix()) throw InputError("give HOST:PORT, not a path");
  return address;
}

void examine_snmp(Findings& findings, std::string_view agentx, const std::string& agentx_error,
                  const SnmpAccess& access) {
  if (agentx.starts_with("unix:")) agentx.remove_prefix(5);
  const std::optional<std::size_t> sockets =
      agentx.starts_with('/') ? std::optional(sockets_at(agentx)) : std::nullopt;
  if (sockets == 0) {
    findings.skipped(fmt::format("no snmpd listens at {}, so nothing is served by SNMP", agentx),
                     "If that is wanted, install and start snmpd, with \"master agentx\" in its settings.");
  } else if (!agentx_error.empty()) {
    findings.fault("the agent's AgentX is off: " + agentx_error,
                   "Upgrade blomers, or install a version of Net-SNMP that it is tested with.");
  } else if (sockets == 1) {
    findings.fault(
        fmt::format("the agent has not joined the snmpd at {}", agentx),
        "Let the agent's group use that socket, as by \"agentXPerms 0660 0755 blomers-agent blomers-agent\", "
        "and restart snmpd. \"journalctl -u blomers-agent\" has the cause.");
  } else if (access.address || agentx == system_agentx_socket) {
    check_view(findings, access.address.value_or(snmp_address("127.0.0.1")), access.community);
  } else {
    findings.skipped("snmpd's view was not checked", "Give its address with --snmp.");
  }
}

}  // namespace blomers::doctor
