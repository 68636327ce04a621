#include "subagents/service/agent.hpp"

#include <csignal>

#include "core/log.hpp"
#include "wire/service_notifier.hpp"

namespace blomers::agent {
namespace {

/// How often hung subagents, slow subscribers and the owner's load are looked at. Each round costs a wake-up.
constexpr Seconds housekeeping_period{5};
constexpr Seconds start_timeout{3};

}  // namespace

Agent::Agent(Configuration& configuration)
    : configuration_(configuration),
      state_(configuration.current().startup),
      history_worker_(configuration.current().startup.state_folder),
      deployer_(state_.node_id(), *this, configuration),
      methods_(make_methods(
          {deployer_, configuration, history_worker_, subscribers_, [this] { return owner_.state_text(); }})),
      speed_(loop_, methods_, configuration.current().startup.root == "/"),
      tasks_(loop_, methods_, state_.sockets().back()),
      owner_(loop_, methods_, tasks_, configuration.current().startup.state_folder,
             configuration.current().startup.root),
      server_(loop_, {.methods = &methods_,
                      .limits = {.message = mebibytes(1), .connections = 1024, .buffered = mebibytes(64)}}),
      scheduler_link_(loop_, methods_, configuration.current().startup, [this] { return take_new_id(); }),
      saving_(loop_, [this] { history_worker_.save(); }),
      housekeeping_(loop_, [this] { keep_house(); }) {
  tasks_.on_task([this](int pid, const std::string& job) { deployer_.process_hints().name_task(pid, job); });
  loop_.stop_on_signals();
  loop_.on_signal(SIGHUP, [this] { reload(); });
  configuration_.on_change([this] { loop_.dispatch([this] { apply_configuration(); }); });
  apply_configuration();
  deployer_.await_first_reports(start_timeout);
  housekeeping_.repeat(housekeeping_period);
  for (const std::filesystem::path& socket : state_.sockets())
    server_.listen(wire::Endpoint::unix_socket(socket));
  server_.listen(configuration_.current().startup.listen);
  // A damaged membership must not end the measuring.
  log::failures_of([this] { scheduler_link_.reload(); });
}

void Agent::run() {
  const wire::ServiceNotifier supervisor(loop_);
  loop_.run();
}

bool Agent::take_new_id() {
  if (!state_.replace_node_id()) return false;
  deployer_.set_node_id(state_.node_id());
  apply_configuration();
  return true;
}

void Agent::apply_configuration() {
  const Settings current = configuration_.current();
  history_worker_.configure(current);
  history_worker_.save();
  saving_.repeat(current.saving_period);
  if (deployer_.deploy(current)) subscribers_.send(deployer_.nodes());
  const bool sees_tasks = current.runs(reports::Resource::cpu) && !current.deployment.proxied;
  owner_.configure(sees_tasks ? std::optional(current.owner) : std::nullopt);
}

void Agent::keep_house() {
  deployer_.mark_stale_if_late();
  subscribers_.catch_up(deployer_.nodes());
  const reports::SharedReport report = deployer_.nodes().front()->latest.get(reports::Resource::cpu);
  const auto* const cpu = report ? report->get<reports::Cpu>() : nullptr;
  owner_.review(cpu != nullptr ? cpu->processors : std::span<const reports::Processor>());
}

void Agent::reload() {
  try {
    configuration_.reload();
    log::info("the settings are reloaded");
  } catch (const Error& error) {
    log::error("the settings stay as they were: {}", error.what());
  }
  scheduler_link_.reload();
}

void Agent::on_report(const reports::NodeIdentity& node, const reports::SharedReport& report) {
  if (subscribers_.any()) loop_.post([this, node, report] { subscribers_.send(node, *report); });
}

void Agent::on_row(const reports::NodeIdentity& node, reports::Resource resource, const reports::Row& row) {
  history_worker_.recorder().record(node.id, resource, row);
}

void Agent::on_statistics(const reports::NodeIdentity& node,
                          std::shared_ptr<const reports::StatisticalReport> report) {
  history_worker_.write_report(node, std::move(report));
}

void Agent::on_event(const reports::NodeIdentity& node, const reports::Event& event) {
  history_worker_.recorder().record(node.id, event);
  loop_.post([this, node, event] {
    subscribers_.send(node, event);
    deployer_.notify(event);
    // The machine may not last until the next save.
    if (event.kind == reports::EventKind::rebooted || event.kind == reports::EventKind::oom_killed)
      history_worker_.save();
  });
}

}  // namespace blomers::agent
