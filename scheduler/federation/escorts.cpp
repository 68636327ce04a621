#include "scheduler/federation/escorts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/federation/guest_report.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {
namespace {

constexpr Seconds longest_probe{30};
constexpr Seconds reach_lasts{600};
constexpr Seconds obstacle_lasts{30};

}  // namespace

Escorts::Escorts(const Premises& premises, Couriers& couriers, LiveSite& site, const Registry& registry)
    : at_(premises), couriers_(couriers), site_(site), registry_(registry) {
  at_.methods.add("sites.escort", wire::Role::submitter, "key jobs", std::bind_front(&Escorts::enlist, this));
}

void Escorts::enlist(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const auto is_callers = [key = connection.get()](const auto& escort) {
    return escort->connection.expired() || escort->connection.lock().get() == key;
  };
  const auto escort = std::make_shared<Escort>(Escort{connection, call.caller().user,
                                                      required_member<std::string>(call.params(), "key"),
                                                      job_ids_in(call.params())});
  std::erase_if(escorts_, is_callers);
  escorts_.push_back(escort);
  connection->on_close([this, is_callers](const std::string&) {
    std::erase_if(escorts_, is_callers);
    at_.loop.post([this] { review(); });
  });
  // A job that was cancelled while its dispatcher was down may still have tasks running.
  constexpr int recent = 100;
  for (const community::Agreement& agreement : registry_.latest(recent)) {
    const bool cancelled_abroad =
        agreement.side == community::Agreement::Side::home && agreement.stage == community::Stage::cancelled;
    if (cancelled_abroad && escort_of(agreement.job) == escort) send_after(*escort, agreement, true);
  }
  review();
  call.reply(Json::object());
  site_.act().negotiator().renew();
}

bool Escorts::may_go(queue::JobId job, const community::Contact& site) {
  const queue::QueuedJob* queued = at_.book.queue().find(job);
  if (queued == nullptr || !queued->has_commands()) return queued != nullptr;
  const std::shared_ptr<Escort> escort = escort_of(job);
  if (!escort) return false;
  Reach& reach = escort->reach[site.id];
  if (reach.until <= at_.clock.monotonic()) {
    reach = {.until = at_.clock.monotonic() + longest_probe * 2};
    probe(escort, site);
  }
  return reach.verdict == Reach::Verdict::yes;
}

void Escorts::probe(const std::shared_ptr<Escort>& escort, const community::Contact& site) {
  const auto conclude = [this, escort, site](Json& /*result*/, const std::optional<wire::RpcError>& error) {
    const Instant now = at_.clock.monotonic();
    escort->reach[site.id] =
        error
            ? Reach{Reach::Verdict::no, fmt::format("{}: {}", site.name, error->what()), now + obstacle_lasts}
            : Reach{Reach::Verdict::yes, "", now + reach_lasts};
    if (!error) site_.act().negotiator().renew();
  };
  couriers_.ask(
      site, "sites.door", Json::object(), longest_probe,
      [escort, site, conclude](Json& door, const std::optional<wire::RpcError>& error) {
        const std::shared_ptr<wire::Connection> connection = escort->connection.lock();
        if (error || !connection) return error ? conclude(door, error) : void();
        connection->call("sites.probe", {{"site", to_json(site)}, {"door", door}}, conclude, longest_probe);
      });
}

void Escorts::review() {
  std::map<const Escort*, std::set<std::string>> due;
  for (const community::Agreement* agreement : site_->delegations().open()) {
    const std::string pass = GuestReport::parse(agreement->report).pass;
    const std::shared_ptr<Escort> escort = pass.empty() ? nullptr : escort_of(agreement->job);
    if (!escort) continue;
    due[escort.get()].insert(pass);
    if (!escort->passes.contains(pass)) send_after(*escort, *agreement, false);
  }
  for (const std::shared_ptr<Escort>& escort : std::vector(escorts_)) {
    const std::shared_ptr<wire::Connection> connection = escort->connection.lock();
    for (const std::string& pass : std::exchange(escort->passes, due[escort.get()])) {
      if (connection && !escort->passes.contains(pass))
        connection->notify("sites.come_back", {{"pass", pass}});
    }
  }
}

void Escorts::send_after(Escort& escort, const community::Agreement& agreement, bool over) const {
  const GuestReport report = GuestReport::parse(agreement.report);
  const std::shared_ptr<wire::Connection> connection = escort.connection.lock();
  // Access that was revoked since it enlisted must bring no more commands.
  if (report.pass.empty() || !connection || connection->caller().role < wire::Role::submitter) return;
  connection->notify("sites.follow",
                     {{"job", agreement.job},
                      {"definition", parse_json(at_.book.journal().definition(agreement.job))},
                      {"site", to_json(agreement.partner)},
                      {"pass", report.pass},
                      {"engine", report.engine},
                      {"over", over}});
}

bool Escorts::is_probing(queue::JobId job) const {
  const std::shared_ptr<Escort> escort = escort_of(job);
  return escort && std::ranges::any_of(escort->reach, [](const auto& entry) {
           return entry.second.verdict == Reach::Verdict::awaited;
         });
}

std::vector<std::string> Escorts::obstacles(queue::JobId job) const {
  std::vector<std::string> found;
  if (const std::shared_ptr<Escort> escort = escort_of(job)) {
    for (const auto& [site, reach] : escort->reach) {
      if (reach.verdict == Reach::Verdict::no) found.push_back(reach.obstacle);
    }
  }
  return found;
}

std::shared_ptr<Escorts::Escort> Escorts::escort_of(queue::JobId job) const {
  const std::optional<db::JobRow> row = escorts_.empty() ? std::nullopt : at_.book.journal().find(job);
  if (!row) return nullptr;
  const std::string key = at_.book.journal().key(job);
  std::shared_ptr<Escort> chosen;
  // The latest, since an older connection may be dead without our knowing.
  for (const std::shared_ptr<Escort>& escort : escorts_) {
    if (escort->user != row->user) continue;
    const bool named = (!key.empty() && escort->key == key) || std::ranges::count(escort->jobs, job) > 0;
    if (named || (escort->serves_all() && (!chosen || chosen->serves_all()))) chosen = escort;
  }
  return chosen;
}

}  // namespace blomers::service
