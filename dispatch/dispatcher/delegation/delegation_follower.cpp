#include "dispatch/dispatcher/delegation/delegation_follower.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds sweep_period{0.1};
constexpr Seconds heartbeat_period{60};
constexpr Seconds finish_timeout{30};

}  // namespace

DelegationFollower::DelegationFollower(wire::EventLoop& loop, wire::Target home, EngineSettings settings,
                                       Dispatcher::Scope scope, Dispatcher::Events events)
    : loop_(loop),
      settings_(std::move(settings)),
      scope_(std::move(scope)),
      events_(std::move(events)),
      sweep_(loop, [this] { sweep(); }),
      heartbeat_(loop,
                 [this] {
                   if (link_.connection() != nullptr) link_.connection()->notify("auth", Json::object());
                 }),
      link_(loop, std::move(home), wire::client_options(&methods_),
            {.opened = [this](wire::Connection&) { register_at_home(); }, .down = [](const std::string&) {}},
            Seconds{1}) {
  methods_.add("sites.probe", wire::Role::reader, "*", [this](const wire::Call& call) {
    probes_.remove_if([](const Probe& probe) { return probe.answered(); });
    probes_.emplace_back(loop_, call, settings_.ssh_config);
  });
  methods_.add("sites.follow", wire::Role::reader, "*", [this](const wire::Call& call) {
    follow(call.params());
    call.reply(nullptr);
  });
  methods_.add("sites.come_back", wire::Role::reader, "*", [this](const wire::Call& call) {
    if (const auto job = jobs_.find(required_member<std::string>(call.params(), "pass")); job != jobs_.end())
      job->second.set_over(true);
    sweep_.start(sweep_period);
    call.reply(nullptr);
  });
  heartbeat_.repeat(heartbeat_period);
}

void DelegationFollower::finish() {
  for (auto& [token, job] : jobs_) job.set_over(true);
  const Instant limit = system_clock().monotonic() + finish_timeout;
  sweep();
  loop_.run_until([&] { return jobs_.empty() || system_clock().monotonic() > limit; });
}

void DelegationFollower::register_at_home() {
  // Jobs may have ended while the link was down. The scheduler names the others again before it answers.
  for (auto& [token, job] : jobs_) job.set_over(true);
  sweep_.cancel();
  link_.connection()->call("sites.escort", {{"key", scope_.key}, {"jobs", scope_.jobs}},
                           [this](Json&, const std::optional<wire::RpcError>& error) {
                             if (!error) sweep_.start(sweep_period);
                           });
}

void DelegationFollower::follow(const Json& params) {
  const auto job =
      jobs_.try_emplace(required_member<std::string>(params, "pass"), loop_, params, settings_, events_)
          .first;
  job->second.set_over(member(params, "over") == true);
}

void DelegationFollower::sweep() {
  std::erase_if(jobs_, [](const auto& entry) { return entry.second.may_end(); });
  if (std::ranges::any_of(jobs_, [](const auto& entry) { return entry.second.is_over(); }))
    sweep_.start(sweep_period);
}

}  // namespace blomers::dispatch
