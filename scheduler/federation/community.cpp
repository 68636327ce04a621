#include "scheduler/federation/community.hpp"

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

Community::Community(Premises premises, Gatekeeper& gatekeeper, community::Contact self,
                     const CommunitySettings& settings)
    : at_(premises),
      authority_(stored_authority(at_.database)),
      store_(at_.database),
      passports_(at_.clock, authority_),
      self_{passports_.id(), std::move(self.name), std::move(self.address), std::move(self.socket)},
      settled_at_(at_.clock.monotonic() + settings.strategy.wait * (at_.book.queue().jobs().empty() ? 0 : 5)),
      couriers_(at_.loop, at_.clock, passports_, self_, settings.trust_sockets),
      border_(at_.methods, at_.clock, at_.database, at_.ledger, gatekeeper, passports_, self_,
              settings.trust_sockets),
      registry_(at_),
      site_(at_.loop,
            {self_, at_.clock, couriers_, *this, unrepeatable_random(), settings.strategy, settings.terms},
            registry_.needed(), [this] { note_neighbours(); }),
      joining_(at_.loop, store_, passports_,
               [this](const community::Contact& peer) { site_.act().overlay().join(peer); }),
      quotes_(at_),
      reception_(at_, border_, site_, registry_, authority_.private_key),
      escorts_(at_, couriers_, site_, registry_),
      referrals_(at_, site_, escorts_),
      absentees_(at_, couriers_, site_, registry_, escorts_, referrals_),
      directory_(at_, site_, registry_),
      allies_(at_, border_, couriers_, site_),
      review_(at_.loop, [this] { at_.planning.when_current([this] { review(); }); }),
      rounds_(at_.loop, [this] { review_soon(); }) {
  border_.add("sites.message", "*", [this](const community::Contact& from, const wire::Call& call) {
    const community::Message message = community::message_from_json(call.params());
    site_.act().receive(from, message);
    if (std::holds_alternative<community::Status>(message)) review_soon();
    call.reply(nullptr);
  });
  at_.methods.add("sites.leave", wire::Role::admin, "", std::bind_front(&Community::leave, this));
  at_.methods.add("sites.searches", wire::Role::reader, "", [this](const wire::Call& call) {
    const Allies::Tally& tally = allies_.tally();
    call.reply({{"lent", tally.lent}, {"received", tally.received}, {"adopted", tally.adopted}});
  });
  for (const std::string& contact : store_.neighbours())
    site_->overlay().remember(community::contact_from_json(parse_json(contact)));
  store_.prune_agreements(at_.clock.utc());
  at_.book.observe([this] { review_soon(); });
  at_.planning.observe([this] { review_soon(); });
  configure(settings);
}

Community::~Community() {
  log::failures_of([this] { site_->overlay().leave(); });
}

void Community::configure(const CommunitySettings& settings) {
  passports_.refuse(settings.refuse);
  if (settings.refuse != settings_.refuse) {
    border_.close_all();
    couriers_.hang_up_on_all();
  }
  settings_ = settings;
  site_.act().configure(settings.strategy, settings.terms);
  joining_.configure(settings);
  reception_.set_engine(settings.engine);
  referrals_.expect_company(!settings.peers.empty() || !store_.neighbours().empty());
  allies_.opt_in(settings.search_together);
}

void Community::quote(const community::Work& work, std::function<void(std::optional<Timestamp>)> answer) {
  quotes_.quote(work, [this, answer = std::move(answer)](std::optional<Timestamp> end) {
    site_.act();
    answer(end);
  });
}

std::optional<std::string> Community::profile(const community::Query& survey) {
  return directory_.profile(survey);
}

bool Community::may_go(community::JobId job, const community::Contact& site) {
  return escorts_.may_go(job, site);
}

bool Community::enact(community::Agreement& agreement) {
  return registry_.enact(agreement);
}

void Community::note_neighbours() {
  const std::vector<community::SiteId> before = std::exchange(neighbours_, site_->overlay().neighbour_ids());
  if (before == neighbours_) return;
  for (const community::SiteId& id : before) {
    if (std::ranges::count(neighbours_, id) == 0) couriers_.hang_up(id);
  }
  if (neighbours_.empty()) return;  // the last ones stay on disk, as the way back
  if (neighbours_.size() > before.size()) site_.act().negotiator().renew();
  std::vector<std::string> contacts;
  for (const community::Overlay::Neighbour& known : site_->overlay().neighbours())
    contacts.push_back(dump_json(to_json(known.contact)));
  at_.ledger.commit({.write = [this, contacts] {
    store_.save_neighbours(contacts);
    store_.prune_agreements(at_.clock.utc());
  }});
  review_soon();
}

void Community::review_soon() {
  const bool has_dealings =
      !neighbours_.empty() || site_->delegations().count() > 0 || !site_->guests().present().empty();
  if (has_dealings && !review_.pending()) review_.start(Seconds{0.02});
}

void Community::review() {
  rounds_.start(Seconds{2});  // for a report that could not be stored
  const bool settled = at_.clock.monotonic() >= settled_at_;
  reception_.review(settled);
  escorts_.review();
  if (settled) referrals_.review();
}

void Community::leave(const wire::Call& call) {
  if (!settings_.peers.empty())
    throw InputError("first take the peers out of the scheduler's flags or settings, or it would join again");
  if (site_->delegations().count() > 0 || !site_->guests().present().empty())
    throw InputError("some jobs are still at other sites, or are guests here; wait for them, or cancel them");
  const auto forget = [this] {
    store_.forget_peers_and_neighbours();
    return "the community";
  };
  at_.ledger.commit(call, "sites.leave", forget, [this, call] {
    site_.act().overlay().leave();
    passports_.clear();
    border_.close_all();
    referrals_.expect_company(false);
    call.reply(Json::object());
  });
}

}  // namespace blomers::service
