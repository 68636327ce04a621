#include <fmt/core.h>
#include <malloc.h>

#include <csignal>

#include "core/arguments/command_line.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "scheduler/alerts/notifiers/notifiers.hpp"
#include "scheduler/mib/scheduler_mib.hpp"
#include "scheduler/service/service.hpp"
#include "scheduler/standby/join.hpp"
#include "scheduler/standby/primary.hpp"
#include "scheduler/standby/standby.hpp"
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

standby::RoleSettings role_settings(const Settings& settings) {
  return {settings.standby, settings.state_dir, settings.site, settings.public_host, settings.digests};
}

/// On each SIGHUP, reads `settings` anew and calls `apply`.
void reload_on_hangup(wire::EventLoop& loop, const Options& options, Settings& settings,
                      std::function<void()> apply) {
  loop.on_signal(SIGHUP, [&options, &settings, use = std::move(apply)] {
    try {
      settings = reloaded(settings, options.load());
      use();
      log::info("reloaded the settings");
    } catch (const InputError& error) {
      log::error("the settings stay as they were: {}", error.what());
    }
  });
}

/// The site keeps the name that its first primary gave it.
Settings in_pair(Settings settings, const wire::Endpoint& listen) {
  settings.listen = listen;
  const std::optional<standby::PairRecord> record = standby::PairRecord::load(settings.state_dir);
  if (settings.site.empty() && record && record->site != host_name()) settings.site = record->site;
  return settings;
}

standby::Primary::Parts parts_for_pair(Service& service) {
  Alerting& alerting = service.alerting();
  const auto end_alert = [&alerting](const std::string& reason) {
    reason.empty() ? alerting.resolve(alerts::standby_lost_rule)
                   : alerting.close(alerts::standby_lost_rule, reason);
  };
  return {service.methods(),
          service.database(),
          service.commits(),
          service.authority(),
          service.access_control(),
          service.bound().value(),
          std::bind_front(&Alerting::raise, &alerting, alerts::standby_lost_rule),
          end_alert};
}

/// `listen` is given the port that the kernel chose, for the next role.
standby::NextRole serve_as_primary(const Options& options, Settings& settings, wire::Endpoint& listen) {
  wire::EventLoop loop;
  loop.stop_on_signals();
  std::optional<Service> service;
  Notifiers notifiers(system_clock());  // its threads call the service, and so must end first
  std::optional<SchedulerMib> mib;
  std::optional<standby::Primary> primary;
  const wire::Endpoint asked = listen;
  reload_on_hangup(loop, options, settings, [&] {
    mib->configure(settings.agentx);
    service->reconfigure(in_pair(settings, asked));
    primary->set_shared_settings(settings.digests);
  });
  service.emplace(loop, system_clock(), in_pair(settings, asked), Service::Mode::primary);
  listen = service->bound().value();
  service->alerting().set_notifier(notifiers);
  service->announcer().set_sender(std::bind_front(&Notifiers::announce, &notifiers));
  mib.emplace(loop, system_clock(), service->pool().registry(), service->jobs(), service->alerting())
      .configure(settings.agentx);
  primary.emplace(loop, system_clock(), parts_for_pair(*service), role_settings(settings));
  wire::ServiceNotifier supervisor(loop);
  loop.run();
  if (primary->next_role() != standby::NextRole::none) supervisor.hand_over();
  return primary->next_role();
}

standby::NextRole serve_as_standby(const Options& options, Settings& settings, wire::Endpoint& listen) {
  wire::EventLoop loop;
  loop.stop_on_signals();
  const auto start_reads = [own = in_pair(settings, listen)](wire::EventLoop& readers_loop) {
    const auto reader =
        std::make_shared<Service>(readers_loop, system_clock(), own, Service::Mode::read_only);
    return std::shared_ptr<const wire::Methods>(reader, &reader->methods());
  };
  standby::Standby role(loop, system_clock(), role_settings(settings), listen, settings.access, start_reads);
  listen = role.bound();
  reload_on_hangup(loop, options, settings, [&] { role.reconfigure(settings.access, settings.digests); });
  wire::ServiceNotifier supervisor(loop);
  loop.run();
  if (role.next_role() != standby::NextRole::none) supervisor.hand_over();
  return role.next_role();
}

ExitStatus serve(const Options& options) {
  Settings settings = options.load();
  if (options.check_config) {
    fmt::print("The settings are valid.\n");
    return ExitStatus::done;
  }
  std::signal(SIGHUP, SIG_IGN);  // between two roles, no loop takes it
  const FileDescriptor folder_lock = claim_state_folder(settings.state_dir);
  wire::Endpoint listen = settings.listen.value();
  for (auto role = standby::first_role(role_settings(settings), listen); role != standby::NextRole::none;) {
    role = role == standby::NextRole::primary ? serve_as_primary(options, settings, listen)
                                              : serve_as_standby(options, settings, listen);
  }
  return ExitStatus::done;
}

}  // namespace
}  // namespace blomers::service

int main(int argc, char** argv) {
  using namespace blomers;
  // A long queue's plans are large, and several threads make them. Each would keep what it has freed.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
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
      .option("--standby-of", "ADDRESS", setting("standby.of"),
              "Be the standby of this scheduler, named by HOST:PORT or by its socket")
      .option("--standby-invitation", "TEXT", setting("standby.invitation"),
              "For a primary on a port: what \"blomers invite --standby\" printed there")
      .option("--etcd", "URL,...", setting("standby.etcd"),
              "Fail over automatically, with a lease in this etcd")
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
