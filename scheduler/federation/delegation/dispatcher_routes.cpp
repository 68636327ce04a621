#include "scheduler/federation/delegation/dispatcher_routes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/federation/delegation/hosted_job_report.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::federation {
namespace {

constexpr Seconds probe_timeout{30};
constexpr Seconds reachable_lifetime{600};
constexpr Seconds unreachable_lifetime{30};

}  // namespace

DispatcherRoutes::DispatcherRoutes(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                                   const SchedulerFacade& scheduler, OutboundLinks& outbound, LiveSite& site,
                                   const AgreementStore& agreements)
    : loop_(loop),
      clock_(clock),
      scheduler_(scheduler),
      outbound_(outbound),
      site_(site),
      agreements_(agreements) {
  methods.add("sites.escort", wire::Role::submitter, "key jobs",
              std::bind_front(&DispatcherRoutes::add_follower, this));
}

void DispatcherRoutes::add_follower(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const auto is_callers = [key = connection.get()](const auto& follower) {
    return follower->connection.expired() || follower->connection.lock().get() == key;
  };
  const auto follower = std::make_shared<Follower>(
      Follower{connection, call.caller().user, required_member<std::string>(call.params(), "key"),
               service::job_ids_in(call.params())});
  std::erase_if(followers_, is_callers);
  followers_.push_back(follower);
  connection->on_close([this, is_callers](const std::string&) {
    std::erase_if(followers_, is_callers);
    loop_.post([this] { review(); });
  });
  // A job that was cancelled while its dispatcher was down may still have tasks running.
  constexpr int recent = 100;
  for (const Agreement& agreement : agreements_.latest(recent)) {
    const bool was_cancelled = agreement.side == Agreement::Side::home && agreement.stage == Stage::cancelled;
    if (was_cancelled && follower_of(agreement.job) == follower) send_follow(*follower, agreement, true);
  }
  review();
  call.reply(Json::object());
  site_.act().negotiator().renew();
}

bool DispatcherRoutes::may_delegate(JobId job, const Contact& site) {
  const std::optional<JobStatus> status = scheduler_.status(job);
  if (!status || !status->queued.has_commands()) return status.has_value();
  const std::shared_ptr<Follower> follower = follower_of(job);
  if (!follower) return false;
  Reachability& reach = follower->reach[site.id];
  if (reach.until <= clock_.monotonic()) {
    reach = {.until = clock_.monotonic() + probe_timeout * 2};
    probe(follower, site);
  }
  return reach.verdict == Reachability::Verdict::yes;
}

void DispatcherRoutes::probe(const std::shared_ptr<Follower>& follower, const Contact& site) {
  const auto conclude = [this, follower, site](Json& /*result*/, const std::optional<wire::RpcError>& error) {
    const Instant now = clock_.monotonic();
    follower->reach[site.id] =
        error ? Reachability{Reachability::Verdict::no, fmt::format("{}: {}", site.name, error->what()),
                             now + unreachable_lifetime}
              : Reachability{Reachability::Verdict::yes, "", now + reachable_lifetime};
    if (!error) site_.act().negotiator().renew();
  };
  outbound_.ask(
      site, "sites.door", Json::object(), probe_timeout,
      [follower, site, conclude](Json& access, const std::optional<wire::RpcError>& error) {
        const std::shared_ptr<wire::Connection> connection = follower->connection.lock();
        if (error || !connection) return error ? conclude(access, error) : void();
        connection->call("sites.probe", {{"site", to_json(site)}, {"door", access}}, conclude, probe_timeout);
      });
}

void DispatcherRoutes::review() {
  std::map<const Follower*, std::set<std::string>> due;
  for (const Agreement* agreement : site_->delegations().open()) {
    const std::string token = HostedJobReport::parse(agreement->report).token;
    const std::shared_ptr<Follower> follower = token.empty() ? nullptr : follower_of(agreement->job);
    if (!follower) continue;
    due[follower.get()].insert(token);
    if (!follower->tokens.contains(token)) send_follow(*follower, *agreement, false);
  }
  for (const std::shared_ptr<Follower>& follower : std::vector(followers_)) {
    const std::shared_ptr<wire::Connection> connection = follower->connection.lock();
    for (const std::string& token : std::exchange(follower->tokens, due[follower.get()])) {
      if (connection && !follower->tokens.contains(token))
        connection->notify("sites.come_back", {{"pass", token}});
    }
  }
}

void DispatcherRoutes::send_follow(Follower& follower, const Agreement& agreement, bool over) const {
  const HostedJobReport report = HostedJobReport::parse(agreement.report);
  const std::shared_ptr<wire::Connection> connection = follower.connection.lock();
  // A dispatcher whose access was revoked since it registered must get no more commands.
  if (report.token.empty() || !connection || connection->caller().role < wire::Role::submitter) return;
  connection->notify("sites.follow",
                     {{"job", agreement.job},
                      {"definition", parse_json(scheduler_.journal().definition(agreement.job))},
                      {"site", to_json(agreement.partner)},
                      {"pass", report.token},
                      {"engine", report.engine},
                      {"over", over}});
}

bool DispatcherRoutes::is_probing(JobId job) const {
  const std::shared_ptr<Follower> follower = follower_of(job);
  return follower && std::ranges::any_of(follower->reach, [](const auto& entry) {
           return entry.second.verdict == Reachability::Verdict::awaited;
         });
}

std::vector<std::string> DispatcherRoutes::obstacles(JobId job) const {
  std::vector<std::string> found;
  if (const std::shared_ptr<Follower> follower = follower_of(job)) {
    for (const auto& [site, reach] : follower->reach) {
      if (reach.verdict == Reachability::Verdict::no) found.push_back(reach.obstacle);
    }
  }
  return found;
}

std::shared_ptr<DispatcherRoutes::Follower> DispatcherRoutes::follower_of(JobId job) const {
  const std::optional<db::JobRow> row = followers_.empty() ? std::nullopt : scheduler_.journal().find(job);
  if (!row) return nullptr;
  const std::string key = scheduler_.journal().key(job);
  std::shared_ptr<Follower> chosen;
  // The latest, since an older connection may be dead without our knowing.
  for (const std::shared_ptr<Follower>& follower : followers_) {
    if (follower->user != row->user) continue;
    const bool named = (!key.empty() && follower->key == key) || std::ranges::count(follower->jobs, job) > 0;
    if (named || (follower->serves_all() && (!chosen || chosen->serves_all()))) chosen = follower;
  }
  return chosen;
}

}  // namespace blomers::federation
