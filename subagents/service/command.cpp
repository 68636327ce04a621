#include "subagents/service/command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/arguments/command_line.hpp"
#include "subagents/service/agent.hpp"
#include "subagents/service/enrolment/join.hpp"
#include "subagents/service/once.hpp"

namespace blomers::agent {
namespace {

struct Options {
  Invocation invocation;
  std::vector<std::string> assignments;
  std::optional<wire::Endpoint> scheduler;
  std::string invitation;
  bool once = false;
  bool json = false;
  bool check = false;
  bool dedicated = false;
};

void add_setting_flags(const Command& command, Invocation& invocation) {
  const auto add = [&](std::vector<settings::Setting>& layer, const std::string& flag, const std::string& key,
                       const std::string& shape, const std::string& help) {
    command.option(
        flag, shape,
        [&layer, key](const std::string& value) {
          layer.push_back({key, value});
        },
        help);
  };
  auto& own = invocation.flags;
  add(own, "--listen", "listen", "HOST:PORT", "Where to serve JSON-RPC and /metrics (127.0.0.1:7470)");
  add(own, "--state-dir", "state_dir", "DIR", "Where to keep the node's ID, history and reports");
  add(own, "--name", "name", "NODE", "The node's name (the host's)");
  add(own, "--location,--site", "site", "NAME", "Where the node stands, such as a room or a building");
  add(own, "--role", "role", "ROLE", "compute to take work, or monitor to take none (compute)");
  add(own, "--resources", "resources", "LIST",
      "Serve only these: cpu,memory,network,storage,software,watch,statsd,gpu,processes,system");
  add(own, "--interval", "polling.interval", "TIME",
      "Sample cpu, memory, network and storage at this period, from 0.1s");
  add(own, "--agentx", "agentx", "SOCKET", "Serve BLOMERS-MIB through the snmpd at this AgentX socket");
  add(own, "--root", "root", "DIR", "The folder that holds proc/, sys/ and var/lib/dpkg/");
  add(own, "--profiles", "profiles", "DIR", "Your own profiles of SNMP devices (/etc/blomers/profiles)");
  auto& device = invocation.proxied.settings;
  add(device, "--snmp", "address", "HOST:PORT", "Measure this SNMP device in place of this machine");
  add(device, "--snmp-version", "version", "1|2c",
      "Its version of SNMP (2c); for 3, use a [[device]] in the settings");
  add(device, "--community", "community", "TEXT",
      "Its community, which other users can see in the process list");
  add(device, "--community-file", "community_file", "FILE", "A file that holds its community");
}

ExitStatus act_on(Options& options) {
  if (options.dedicated) options.invocation.flags.push_back({"owner.dedicated", "true"});
  for (const std::string& text : options.assignments)
    options.invocation.flags.push_back(settings::parse_assignment(text));
  const auto& device = options.invocation.proxied.settings;
  if (!device.empty() && std::ranges::count(device, "address", &settings::Setting::key) == 0) {
    throw InputError(
        "--community, --community-file and --snmp-version describe the device of --snmp, so give that too");
  }
  if (options.scheduler.has_value() == options.invitation.empty() ||
      (options.scheduler && (options.once || options.check))) {
    throw InputError(
        "to enrol, give --join HOST:PORT INVITATION as \"blomers invite\" printed it; all else is an option, "
        "as --help shows");
  }
  if (options.scheduler)
    return join(options.invocation, *options.scheduler, options.invitation, options.json);
  Configuration configuration(options.invocation);
  if (const auto root = configuration.current().startup.root; !std::filesystem::is_directory(root)) {
    throw InputError(fmt::format("the root {} is not a folder", root.string()));
  }
  if (options.once) return print_one_snapshot(configuration, options.json);
  configuration.load_changes();
  if (options.check) {
    fmt::print("{}\n", options.json ? R"({"valid":true})" : "The settings are valid.");
  } else {
    Agent(configuration).run();
  }
  return ExitStatus::done;
}

}  // namespace

int run_command(int argc, const char* const* argv) {
  Options options;
  CommandLine line("blomers-agent",
                   "Measures this machine and SNMP devices, keeps their history, and serves both.");
  const Command command = line.root();
  command.option("--config", "FILE", options.invocation.file, "Settings in TOML, read again on SIGHUP");
  add_setting_flags(command, options.invocation);
  command.flag("--dedicated", options.dedicated, "Nobody sits at this machine, so tasks need not yield");
  command.option("--set", "KEY=VALUE", options.assignments, "Any setting of the file; may be repeated");
  const auto read_scheduler = [&options](const std::string& text) {
    options.scheduler = wire::Endpoint::parse(text, wire::scheduler_port);
  };
  command
      .option("--join", "HOST:PORT", read_scheduler,
              "Enrol this node at that scheduler and exit; a running agent joins at once")
      .argument("INVITATION", options.invitation,
                "With --join: from \"blomers invite\", or - to read it from standard input",
                Command::Need::optional);
  command.flag("--once", options.once, "Print one snapshot and exit, storing nothing")
      .flag("--check-config", options.check, "Check the settings and exit")
      .flag("--json", options.json, "Print JSON")
      .example("blomers-agent --once")
      .example("blomers-agent --join head.example.org:7471 blomers1-...")
      .example("blomers-agent --name n1 --interval 1s --set storage.threshold=90%")
      .example("blomers-agent --once --json --snmp 192.0.2.7:161 --community-file community.txt")
      .action([&options] { return act_on(options); });
  return line.run(argc, argv);
}

}  // namespace blomers::agent
