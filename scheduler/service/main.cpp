#include <fmt/core.h>

#include <csignal>

#include "core/arguments/command_line.hpp"
#include "core/log.hpp"
#include "scheduler/alerts/notifiers/notifiers.hpp"
#include "scheduler/mib/scheduler_mib.hpp"
#include "scheduler/service/service.hpp"
#include "wire/service_notifier.hpp"

namespace blomers::service {
namespace {

struct Options {
  std::string config;
  bool check_config = false;
  std::vector<std::string> agents;
  std::vector<std::string> peers;
  std::vector<std::string> invitations;
  std::vector<settings::Setting> flags;

  Settings load() const {
    std::vector<settings::Setting> given = flags;
    for (const std::string& peer : peers) given.push_back({"community.peers", peer});
    for (const std::string& invitation : invitations) given.push_back({"community.invitations", invitation});
    Settings loaded = load_settings(config, given);
    for (const std::string& agent : agents)
      loaded.agents.push_back(wire::Endpoint::parse(agent, wire::agent_port));
    check_agentx_setting(loaded.agentx);
    return loaded;
  }
};

/// Applies the settings anew on each SIGHUP.
void reload_on_hangup(wire::EventLoop& loop, const Options& options, std::function<void(Settings)> apply) {
  loop.on_signal(SIGHUP, [&options, use = std::move(apply)] {
    try {
      use(options.load());
      log::info("reloaded the settings");
    } catch (const InputError& error) {
      log::error("the settings stay as they were: {}", error.what());
    }
  });
}

void serve_as_primary(const Options& options, Settings& settings) {
  wire::EventLoop loop;
  loop.stop_on_signals();
  std::optional<Service> service;
  Notifiers notifiers(system_clock());  // its threads call the service, and so must end first
  std::optional<SchedulerMib> mib;
  reload_on_hangup(loop, options, [&](Settings loaded) {
    mib->configure(loaded.agentx);
    service->reconfigure(std::move(loaded));
  });
  service.emplace(loop, system_clock(), settings, Service::Mode::primary);
  service->alerting().set_notifier(notifiers);
  service->announcer().set_sender(std::bind_front(&Notifiers::announce, &notifiers));
  mib.emplace(loop, system_clock(), service->pool().registry(), service->jobs(), service->alerting())
      .configure(settings.agentx);
  const wire::ServiceNotifier supervisor(loop);
  loop.run();
}

ExitStatus serve(const Options& options) {
  Settings settings = options.load();
  if (options.check_config) {
    fmt::print("the settings are valid\n");
    return ExitStatus::done;
  }
  const FileDescriptor folder_lock = claim_state_folder(settings.state_dir);
  serve_as_primary(options, settings);
  return ExitStatus::done;
}

}  // namespace
}  // namespace blomers::service

int main(int argc, char** argv) {
  using namespace blomers;
  service::Options options;
  const auto setting = [&options](const std::string& key) {
    return [&options, key](const std::string& value) { options.flags.push_back({key, value}); };
  };
  CommandLine line("blomers-scheduler", "Reads a site's agents, keeps its queue of jobs, and plans them.");
  line.root()
      .option("--listen", "HOST:PORT", setting("listen"),
              "Where to listen (127.0.0.1:7471); other machines must use TLS")
      .option("--state-dir", "DIR", setting("state_dir"), "Where to keep the database and control.sock")
      .option("--agent", "HOST:PORT", options.agents, "Add this agent to the network map; may be repeated")
      .option("--site", "NAME", setting("site"), "The name of this site")
      .option("--peer", "ADDRESS", options.peers,
              "Join the federation of this site, named by HOST:PORT or by its socket")
      .option("--invitation", "TEXT", options.invitations,
              "For a peer on a port: what \"blomers sites invite\" printed there")
      .option("--pool", "FILE", setting("pool"),
              "A pool file with speeds, resources and owners' rules for the nodes")
      .option("--policy", "NAME", setting("planner.policy"), "What plans should be best at (earliest-end)")
      .option("--threads", "N", setting("planner.threads"),
              "The threads of the search (2 to 4, by the machine)")
      .option("--stale-after", "TIME", setting("stale_after"),
              "A node is down after this long without a message from its agent (15s)")
      .option("--agentx", "SOCKET", setting("agentx"),
              "Serve the queue, the plan and the nodes through the snmpd at this AgentX socket")
      .option("--config", "FILE", options.config, "Read settings from this TOML file, and again on SIGHUP")
      .flag("--check-config", options.check_config, "Check the settings and exit")
      .example("blomers-scheduler --state-dir state --agent 127.0.0.1:7470")
      .action([&] { return service::serve(options); });
  return line.run(argc, argv);
}
