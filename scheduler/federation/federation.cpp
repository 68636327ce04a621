#include "scheduler/federation/federation.hpp"

#include <algorithm>

#include <random>

#include "core/json.hpp"
#include "core/log.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"

namespace blomers::service {
namespace {

tls::KeyPair stored_authority(db::Database& database) {
  auto [private_key, certificate] = db::GrantStore(database).authority().value();
  return {std::move(private_key), std::move(certificate)};
}

Random unrepeatable_random() {
  std::random_device device;
  return Random(std::uint64_t{device()} << 32 | device());
}

}  // namespace

Federation::Federation(SchedulerParts parts, AccessControl& access_control, federation::Contact self,
                       const FederationSettings& settings)
    : at_(parts),
      authority_(stored_authority(at_.database)),
      store_(at_.database),
      chains_(at_.clock, authority_),
      self_{chains_.id(), std::move(self.name), std::move(self.address), std::move(self.socket)},
      settled_at_(at_.clock.monotonic() + settings.strategy.wait * (at_.jobs.queue().jobs().empty() ? 0 : 5)),
      outbound_(at_.loop, at_.clock, chains_, self_, settings.trust_sockets),
      inbound_(at_.methods, at_.clock, at_.database, at_.commits, access_control, chains_, self_,
               settings.trust_sockets),
      agreements_(at_),
      site_(at_.loop,
            {self_, at_.clock, outbound_, *this, unrepeatable_random(), settings.strategy, settings.terms},
            agreements_.needed(), [this] { note_neighbours(); }),
      joining_(at_.loop, store_, chains_,
               [this](const federation::Contact& peer) { site_.act().overlay().join(peer); }),
      quotes_(at_),
      hosted_job_methods_(at_, inbound_, site_, agreements_, authority_.private_key),
      routes_(at_, outbound_, site_, agreements_),
      candidates_(at_, site_, routes_),
      delegated_jobs_(at_, outbound_, site_, agreements_, routes_, candidates_),
      directory_(at_, site_, agreements_),
      shared_search_(at_, inbound_, outbound_, site_),
      review_(at_.loop, [this] { at_.planning.when_current([this] { review(); }); }),
      rounds_(at_.loop, [this] { review_soon(); }) {
  inbound_.add("sites.message", "*", [this](const federation::Contact& from, const wire::Call& call) {
    const federation::Message message = federation::message_from_json(call.params());
    site_.act().receive(from, message);
    if (std::holds_alternative<federation::Status>(message)) review_soon();
    call.reply(nullptr);
  });
  at_.methods.add("sites.leave", wire::Role::admin, "", std::bind_front(&Federation::leave, this));
  at_.methods.add("sites.searches", wire::Role::reader, "", [this](const wire::Call& call) {
    const SharedSearch::Tally& tally = shared_search_.tally();
    call.reply({{"lent", tally.lent}, {"received", tally.received}, {"adopted", tally.adopted}});
  });
  for (const std::string& contact : store_.neighbours())
    site_->overlay().remember(federation::contact_from_json(parse_json(contact)));
  store_.prune_agreements(at_.clock.utc());
  at_.jobs.observe([this] { review_soon(); });
  at_.planning.observe([this] { review_soon(); });
  configure(settings);
}

Federation::~Federation() {
  log::failures_of([this] { site_->overlay().leave(); });
}

void Federation::configure(const FederationSettings& settings) {
  chains_.refuse(settings.refuse);
  if (settings.refuse != settings_.refuse) {
    inbound_.close_all();
    outbound_.hang_up_on_all();
  }
  settings_ = settings;
  site_.act().configure(settings.strategy, settings.terms);
  joining_.configure(settings);
  hosted_job_methods_.set_engine(settings.engine);
  candidates_.expect_company(!settings.peers.empty() || !store_.neighbours().empty());
  shared_search_.opt_in(settings.search_together);
}

void Federation::quote(const federation::Work& work, std::function<void(std::optional<Timestamp>)> answer) {
  quotes_.quote(work, [this, answer = std::move(answer)](std::optional<Timestamp> end) {
    site_.act();
    answer(end);
  });
}

std::optional<std::string> Federation::profile(const federation::Query& survey) {
  return directory_.profile(survey);
}

bool Federation::may_go(federation::JobId job, const federation::Contact& site) {
  return routes_.may_go(job, site);
}

bool Federation::enact(federation::Agreement& agreement) {
  return agreements_.enact(agreement);
}

void Federation::note_neighbours() {
  const std::vector<federation::SiteId> before = std::exchange(neighbours_, site_->overlay().neighbour_ids());
  if (before == neighbours_) return;
  for (const federation::SiteId& id : before) {
    if (std::ranges::count(neighbours_, id) == 0) outbound_.hang_up(id);
  }
  if (neighbours_.empty()) return;  // the last ones stay on disk, as the way back
  if (neighbours_.size() > before.size()) site_.act().negotiator().renew();
  std::vector<std::string> contacts;
  for (const federation::Overlay::Neighbour& known : site_->overlay().neighbours())
    contacts.push_back(dump_json(to_json(known.contact)));
  at_.commits.commit({.write = [this, contacts] {
    store_.save_neighbours(contacts);
    store_.prune_agreements(at_.clock.utc());
  }});
  review_soon();
}

void Federation::review_soon() {
  const bool has_dealings =
      !neighbours_.empty() || site_->delegations().count() > 0 || !site_->guests().present().empty();
  if (has_dealings && !review_.pending()) review_.start(Seconds{0.02});
}

void Federation::review() {
  rounds_.start(Seconds{2});  // for a report that could not be stored
  const bool settled = at_.clock.monotonic() >= settled_at_;
  hosted_job_methods_.review(settled);
  routes_.review();
  if (settled) candidates_.review();
}

void Federation::leave(const wire::Call& call) {
  if (!settings_.peers.empty())
    throw InputError("first take the peers out of the scheduler's flags or settings, or it would join again");
  if (site_->delegations().count() > 0 || !site_->guests().present().empty())
    throw InputError("some jobs are still at other sites, or are guests here; wait for them, or cancel them");
  const auto forget = [this] {
    store_.forget_peers_and_neighbours();
    return "the community";
  };
  at_.commits.commit(call, "sites.leave", forget, [this, call] {
    site_.act().overlay().leave();
    chains_.clear();
    inbound_.close_all();
    candidates_.expect_company(false);
    call.reply(Json::object());
  });
}

}  // namespace blomers::service
