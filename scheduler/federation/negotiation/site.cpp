#include "scheduler/federation/negotiation/site.hpp"

namespace blomers::federation {
namespace {

template <class... Cases>
struct OneOf : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
OneOf(Cases...) -> OneOf<Cases...>;

}  // namespace

Site::Site(Context surroundings, std::vector<Agreement> stored)
    : here_(std::move(surroundings)),
      overlay_(here_),
      router_(here_, overlay_),
      delegations_(here_, [this](const Agreement& agreement) { negotiator_.answered(agreement); }),
      negotiator_(here_, router_, delegations_),
      guests_(here_) {
  for (Agreement& agreement : stored) {
    if (agreement.side == Agreement::Side::host) {
      guests_.resume(std::move(agreement));
    } else if (!is_over(agreement.stage)) {
      delegations_.resume(std::move(agreement));
    }
  }
}

void Site::receive(const Contact& from, const Message& message) {
  if (from.id == here_.self.id) return;
  std::visit(
      OneOf{[&](const Beat& beat) { overlay_.receive(from, beat); },
            [&](const Parting& parting) { overlay_.receive(from, parting); },
            [&](const Ant& ant) { overlay_.receive(from, ant); },
            [&](const Query& query) { answer(from, query); }, [&](const Offer& offer) { take(from, offer); },
            [&](const Proposal& proposal) { guests_.receive(from, proposal); },
            [&](const Recall& recall) { guests_.receive(from, recall); },
            [&](const Status& status) { delegations_.receive(from, status); },
            [&](const Receipt& receipt) { guests_.receive(from, receipt); }},
      message);
}

void Site::configure(Strategy strategy, HostingRules terms) {
  here_.strategy = std::move(strategy);
  here_.terms = std::move(terms);
}

void Site::tick() {
  overlay_.tick();
  negotiator_.tick();
  delegations_.tick();
  guests_.tick();
  for (auto entry = surveys_.begin(); entry != surveys_.end();) {
    if (entry->second.due > here_.now()) {
      ++entry;
      continue;
    }
    Survey survey = std::move(entry->second);
    entry = surveys_.erase(entry);
    std::vector<Sighting> sightings;
    sightings.reserve(survey.sightings.size());
    for (auto& [id, sighting] : survey.sightings) sightings.push_back(std::move(sighting));
    survey.done(std::move(sightings));
  }
}

Instant Site::next_due() const {
  Instant due =
      std::min({overlay_.next_due(), negotiator_.next_due(), delegations_.next_due(), guests_.next_due()});
  for (const auto& [topic, survey] : surveys_) due = std::min(due, survey.due);
  return due;
}

void Site::survey(Work work, Seconds wait, std::function<void(std::vector<Sighting>)> done) {
  const Serial topic = here_.random.next();
  surveys_[topic] = {.due = here_.now() + wait, .done = std::move(done)};
  router_.launch({.topic = topic, .work = std::move(work), .survey = true}, {.hop_limit = most_hops});
}

void Site::answer(const Contact& from, const Query& query) {
  if (!router_.is_new(query)) return;
  if (query.survey) {
    router_.pass_on(query, from.id);
    if (std::optional<std::string> profile = here_.workplace.profile(query))
      here_.post.send(query.origin, Offer{query.topic, query.hops, here_.clock.utc(), std::move(*profile)});
    return;
  }
  guests_.consider(query.origin, query.work, query.latest,
                   [this, query, sender = from.id](std::optional<Timestamp> end) {
                     if (end) here_.post.send(query.origin, Offer{query.topic, query.hops, *end});
                     if (!end || query.onward) router_.pass_on(query, sender);
                   });
}

void Site::take(const Contact& from, const Offer& offer) {
  const auto survey = surveys_.find(offer.topic);
  if (survey == surveys_.end()) return negotiator_.receive(from, offer);
  survey->second.sightings.try_emplace(from.id, Sighting{from, offer.hops, offer.profile});
}

}  // namespace blomers::federation
