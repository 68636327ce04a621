#include "scheduler/federation/negotiation/site.hpp"

namespace blomers::federation {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

Site::Site(Context context, std::vector<Agreement> stored)
    : context_(std::move(context)),
      overlay_(context_),
      router_(context_, overlay_),
      delegations_(context_, [this](const Agreement& agreement) { negotiator_.answered(agreement); }),
      negotiator_(context_, router_, delegations_),
      hosted_jobs_(context_) {
  for (Agreement& agreement : stored) {
    if (agreement.side == Agreement::Side::host) {
      hosted_jobs_.resume(std::move(agreement));
    } else if (!is_over(agreement.stage)) {
      delegations_.resume(std::move(agreement));
    }
  }
}

void Site::receive(const Contact& from, const Message& message) {
  if (from.id == context_.self.id) return;
  std::visit(Overloaded{[&](const Heartbeat& heartbeat) { overlay_.receive(from, heartbeat); },
                        [&](const Disconnect& disconnect) { overlay_.receive(from, disconnect); },
                        [&](const Ant& ant) { overlay_.receive(from, ant); },
                        [&](const Query& query) { answer(from, query); },
                        [&](const Offer& offer) { take(from, offer); },
                        [&](const Proposal& proposal) { hosted_jobs_.receive(from, proposal); },
                        [&](const Recall& recall) { hosted_jobs_.receive(from, recall); },
                        [&](const Status& status) { delegations_.receive(from, status); },
                        [&](const Receipt& receipt) { hosted_jobs_.receive(from, receipt); }},
             message);
}

void Site::configure(Strategy strategy, HostingRules rules) {
  context_.strategy = std::move(strategy);
  context_.rules = std::move(rules);
}

void Site::tick() {
  overlay_.tick();
  negotiator_.tick();
  delegations_.tick();
  hosted_jobs_.tick();
  for (auto entry = surveys_.begin(); entry != surveys_.end();) {
    if (entry->second.due > context_.now()) {
      ++entry;
      continue;
    }
    Survey survey = std::move(entry->second);
    entry = surveys_.erase(entry);
    std::vector<SurveyReply> replies;
    replies.reserve(survey.replies.size());
    for (auto& [id, reply] : survey.replies) replies.push_back(std::move(reply));
    survey.done(std::move(replies));
  }
}

Instant Site::next_due() const {
  Instant due = std::min(
      {overlay_.next_due(), negotiator_.next_due(), delegations_.next_due(), hosted_jobs_.next_due()});
  for (const auto& [topic, survey] : surveys_) due = std::min(due, survey.due);
  return due;
}

void Site::survey(Work work, Seconds wait, std::function<void(std::vector<SurveyReply>)> done) {
  const Serial topic = context_.random.next();
  surveys_[topic] = {.due = context_.now() + wait, .done = std::move(done)};
  router_.launch({.topic = topic, .work = std::move(work), .survey = true}, {.hop_limit = max_hops});
}

void Site::answer(const Contact& from, const Query& query) {
  if (!router_.is_new(query)) return;
  if (query.survey) {
    router_.forward(query, from.id);
    if (std::optional<std::string> profile = context_.scheduler.profile(query))
      context_.transport.send(query.origin,
                              Offer{query.topic, query.hops, context_.clock.utc(), std::move(*profile)});
    return;
  }
  hosted_jobs_.consider(query.origin, query.work, query.latest,
                        [this, query, sender = from.id](std::optional<Timestamp> end) {
                          if (end)
                            context_.transport.send(query.origin, Offer{query.topic, query.hops, *end});
                          if (!end || query.always_forward) router_.forward(query, sender);
                        });
}

void Site::take(const Contact& from, const Offer& offer) {
  const auto survey = surveys_.find(offer.topic);
  if (survey == surveys_.end()) return negotiator_.receive(from, offer);
  survey->second.replies.try_emplace(from.id, SurveyReply{from, offer.hops, offer.profile});
}

}  // namespace blomers::federation
