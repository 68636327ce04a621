#include "scheduler/federation/dispatcher_routes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/federation/hosted_job_report.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {
namespace {

constexpr Seconds longest_probe{30};
constexpr Seconds reach_lasts{600};
constexpr Seconds obstacle_lasts{30};

}  // namespace

DispatcherRoutes::DispatcherRoutes(const SchedulerParts& parts, OutboundLinks& outbound, LiveSite& site,
                                   const AgreementStore& registry)
    : at_(parts), outbound_(outbound), site_(site), agreements_(registry) {
  at_.methods.add("sites.escort", wire::Role::submitter, "key jobs",
                  std::bind_front(&DispatcherRoutes::enlist, this));
}

void DispatcherRoutes::enlist(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const auto is_callers = [key = connection.get()](const auto& escort) {
    return escort->connection.expired() || escort->connection.lock().get() == key;
  };
  const auto escort = std::make_shared<DelegationFollower>(
      DelegationFollower{connection, call.caller().user, required_member<std::string>(call.params(), "key"),
                         job_ids_in(call.params())});
  std::erase_if(routes_, is_callers);
  routes_.push_back(escort);
  connection->on_close([this, is_callers](const std::string&) {
    std::erase_if(routes_, is_callers);
    at_.loop.post([this] { review(); });
  });
  // A job that was cancelled while its dispatcher was down may still have tasks running.
  constexpr int recent = 100;
  for (const federation::Agreement& agreement : agreements_.latest(recent)) {
    const bool cancelled_abroad = agreement.side == federation::Agreement::Side::home &&
                                  agreement.stage == federation::Stage::cancelled;
    if (cancelled_abroad && escort_of(agreement.job) == escort) send_after(*escort, agreement, true);
  }
  review();
  call.reply(Json::object());
  site_.act().negotiator().renew();
}

bool DispatcherRoutes::may_go(queue::JobId job, const federation::Contact& site) {
  const queue::QueuedJob* queued = at_.jobs.queue().find(job);
  if (queued == nullptr || !queued->has_commands()) return queued != nullptr;
  const std::shared_ptr<DelegationFollower> escort = escort_of(job);
  if (!escort) return false;
  Reach& reach = escort->reach[site.id];
  if (reach.until <= at_.clock.monotonic()) {
    reach = {.until = at_.clock.monotonic() + longest_probe * 2};
    probe(escort, site);
  }
  return reach.verdict == Reach::Verdict::yes;
}

void DispatcherRoutes::probe(const std::shared_ptr<DelegationFollower>& escort,
                             const federation::Contact& site) {
  const auto conclude = [this, escort, site](Json& /*result*/, const std::optional<wire::RpcError>& error) {
    const Instant now = at_.clock.monotonic();
    escort->reach[site.id] =
        error
            ? Reach{Reach::Verdict::no, fmt::format("{}: {}", site.name, error->what()), now + obstacle_lasts}
            : Reach{Reach::Verdict::yes, "", now + reach_lasts};
    if (!error) site_.act().negotiator().renew();
  };
  outbound_.ask(
      site, "sites.door", Json::object(), longest_probe,
      [escort, site, conclude](Json& door, const std::optional<wire::RpcError>& error) {
        const std::shared_ptr<wire::Connection> connection = escort->connection.lock();
        if (error || !connection) return error ? conclude(door, error) : void();
        connection->call("sites.probe", {{"site", to_json(site)}, {"door", door}}, conclude, longest_probe);
      });
}

void DispatcherRoutes::review() {
  std::map<const DelegationFollower*, std::set<std::string>> due;
  for (const federation::Agreement* agreement : site_->delegations().open()) {
    const std::string pass = HostedJobReport::parse(agreement->report).pass;
    const std::shared_ptr<DelegationFollower> escort = pass.empty() ? nullptr : escort_of(agreement->job);
    if (!escort) continue;
    due[escort.get()].insert(pass);
    if (!escort->passes.contains(pass)) send_after(*escort, *agreement, false);
  }
  for (const std::shared_ptr<DelegationFollower>& escort : std::vector(routes_)) {
    const std::shared_ptr<wire::Connection> connection = escort->connection.lock();
    for (const std::string& pass : std::exchange(escort->passes, due[escort.get()])) {
      if (connection && !escort->passes.contains(pass))
        connection->notify("sites.come_back", {{"pass", pass}});
    }
  }
}

void DispatcherRoutes::send_after(DelegationFollower& escort, const federation::Agreement& agreement,
                                  bool over) const {
  const HostedJobReport report = HostedJobReport::parse(agreement.report);
  const std::shared_ptr<wire::Connection> connection = escort.connection.lock();
  // Access that was revoked since it enlisted must bring no more commands.
  if (report.pass.empty() || !connection || connection->caller().role < wire::Role::submitter) return;
  connection->notify("sites.follow",
                     {{"job", agreement.job},
                      {"definition", parse_json(at_.jobs.journal().definition(agreement.job))},
                      {"site", to_json(agreement.partner)},
                      {"pass", report.pass},
                      {"engine", report.engine},
                      {"over", over}});
}

bool DispatcherRoutes::is_probing(queue::JobId job) const {
  const std::shared_ptr<DelegationFollower> escort = escort_of(job);
  return escort && std::ranges::any_of(escort->reach, [](const auto& entry) {
           return entry.second.verdict == Reach::Verdict::awaited;
         });
}

std::vector<std::string> DispatcherRoutes::obstacles(queue::JobId job) const {
  std::vector<std::string> found;
  if (const std::shared_ptr<DelegationFollower> escort = escort_of(job)) {
    for (const auto& [site, reach] : escort->reach) {
      if (reach.verdict == Reach::Verdict::no) found.push_back(reach.obstacle);
    }
  }
  return found;
}

std::shared_ptr<DispatcherRoutes::DelegationFollower> DispatcherRoutes::escort_of(queue::JobId job) const {
  const std::optional<db::JobRow> row = routes_.empty() ? std::nullopt : at_.jobs.journal().find(job);
  if (!row) return nullptr;
  const std::string key = at_.jobs.journal().key(job);
  std::shared_ptr<DelegationFollower> chosen;
  // The latest, since an older connection may be dead without our knowing.
  for (const std::shared_ptr<DelegationFollower>& escort : routes_) {
    if (escort->user != row->user) continue;
    const bool named = (!key.empty() && escort->key == key) || std::ranges::count(escort->jobs, job) > 0;
    if (named || (escort->serves_all() && (!chosen || chosen->serves_all()))) chosen = escort;
  }
  return chosen;
}

}  // namespace blomers::service
