#include "subagents/service/agent.hpp"

#include <csignal>

#include "core/log.hpp"
#include "wire/service_notifier.hpp"

namespace blomers::agent {
namespace {

/// How often hung subagents and slow subscribers are looked for. Each round costs a wake-up.
constexpr Seconds round_period{5};
constexpr Seconds patience_at_start{3};

}  // namespace

Agent::Agent(Configuration& configuration)
    : configuration_(configuration),
      state_(configuration.current().foundation),
      archive_(configuration.current().foundation.state_folder),
      deployer_(state_.node_id(), *this, configuration),
      methods_(make_methods({deployer_, configuration, archive_, subscribers_})),
      server_(loop_, {.methods = &methods_,
                      .limits = {.message = mebibytes(1), .connections = 1024, .buffered = mebibytes(64)}}),
      uplink_(loop_, methods_, configuration.current().foundation, [this] { return take_new_id(); }),
      saving_(loop_, [this] { archive_.save(); }),
      round_(loop_, [this] {
        deployer_.check_punctuality();
        subscribers_.tend(deployer_.nodes());
      }) {
  loop_.stop_on_signals();
  loop_.on_signal(SIGHUP, [this] { reload(); });
  configuration_.on_change([this] { loop_.dispatch([this] { follow_settings(); }); });
  follow_settings();
  deployer_.await_first_reports(patience_at_start);
  round_.repeat(round_period);
  for (const std::filesystem::path& socket : state_.sockets())
    server_.listen(wire::Endpoint::unix_socket(socket));
  server_.listen(configuration_.current().foundation.listen);
  // A damaged membership must not end the measuring.
  log::failures_of([this] { uplink_.reload(); });
}

void Agent::run() {
  const wire::ServiceNotifier supervisor(loop_);
  loop_.run();
}

bool Agent::take_new_id() {
  if (!state_.replace_node_id()) return false;
  deployer_.set_node_id(state_.node_id());
  follow_settings();
  return true;
}

void Agent::follow_settings() {
  const Settings current = configuration_.current();
  archive_.configure(current);
  archive_.save();
  saving_.repeat(current.saving_period);
  if (deployer_.deploy(current)) subscribers_.send(deployer_.nodes());
}

void Agent::reload() {
  try {
    configuration_.reload();
    log::info("the settings are reloaded");
  } catch (const Error& error) {
    log::error("the settings stay as they were: {}", error.what());
  }
  uplink_.reload();
}

void Agent::reported(const reports::NodeIdentity& node, const reports::SharedReport& report) {
  if (subscribers_.any()) loop_.post([this, node, report] { subscribers_.send(node, *report); });
}

void Agent::measured(const reports::NodeIdentity& node, reports::Resource resource, const reports::Row& row) {
  archive_.recorder().record(node.id, resource, row);
}

void Agent::summarised(const reports::NodeIdentity& node,
                       std::shared_ptr<const reports::StatisticalReport> report) {
  archive_.file(node, std::move(report));
}

void Agent::happened(const reports::NodeIdentity& node, const reports::Event& event) {
  archive_.recorder().record(node.id, event);
  loop_.post([this, node, event] {
    subscribers_.send(node, event);
    deployer_.notify(event);
  });
}

}  // namespace blomers::agent
