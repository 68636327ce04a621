#include "subagents/service/once.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "subagents/service/deployer.hpp"
#include "subagents/service/replies.hpp"

namespace blomers::agent {
namespace {

class NullSink final : public subagents::ReportSink {
  using Identity = reports::NodeIdentity;

  void on_report(const Identity& /*node*/, const reports::SharedReport& /*report*/) override {}
  void on_row(const Identity& /*node*/, reports::Resource /*resource*/,
              const reports::Row& /*row*/) override {}
  void on_statistics(const Identity& /*node*/,
                     std::shared_ptr<const reports::StatisticalReport> /*report*/) override {}
  void on_event(const Identity& /*node*/, const reports::Event& /*event*/) override {}
};

}  // namespace

ExitStatus print_one_snapshot(Configuration& configuration, bool as_json) {
  Settings current = configuration.current();
  current.deployment.agentx.clear();
  current.devices.clear();
  current.sources.statsd_listen.clear();
  current.startup.state_folder.clear();
  NullSink sink;
  Deployer deployer(current.startup.id, sink, configuration);
  deployer.deploy(current);
  deployer.await_first_reports(current.deployment.proxied ? Seconds{120} : Seconds{20});

  const Node& node = *deployer.nodes().front();
  const std::string snapshot = snapshot_reply(node, {}, std::nullopt);
  fmt::print("{}", as_json ? snapshot + '\n' : dump_json(parse_json(snapshot), 2) + '\n');
  const auto is_ok = [](const reports::SharedReport& report) {
    return report && report->status == reports::Status::ok;
  };
  return std::ranges::any_of(node.latest.snapshot().values, is_ok) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace blomers::agent
