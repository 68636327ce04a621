#include "scheduler/federation/negotiation/router.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t most_seen = 4096;
constexpr std::size_t most_lessons = 256;
constexpr std::size_t most_guides = 4;
/// Fewer than a first round's fanout, so that each search also looks somewhere new.
constexpr std::size_t guides_asked = 2;
constexpr Seconds time_between_floods{600};

}  // namespace

void Router::launch(Query query, const Round& round) {
  query.serial = here_.random.next();
  query.origin = here_.self;
  query.hop_limit = round.hop_limit;
  query.fanout = round.fanout;
  query.onward = round.onward;
  if (round.fanout == everyone && !query.survey && here_.strategy.learn) {
    // Many jobs that nobody can run must not each flood the community.
    Instant& next_flood = lesson_for(query.work.kind).next_flood;
    if (here_.now() < next_flood) {
      query.fanout = 1;
    } else {
      next_flood = here_.now() + time_between_floods;
    }
  }
  is_new(query);
  spread(std::move(query), round.first_fanout, here_.self.id);
}

bool Router::is_new(const Query& query) {
  if (!seen_.insert(query.serial).second) return false;
  seen_in_order_.push_back(query.serial);
  if (seen_in_order_.size() > most_seen) {
    seen_.erase(seen_in_order_.front());
    seen_in_order_.pop_front();
  }
  return true;
}

void Router::pass_on(Query query, const SiteId& from) {
  const int fanout = query.fanout;
  if (query.hops < std::min(query.hop_limit, most_hops)) spread(std::move(query), fanout, from);
}

void Router::spread(Query query, int fanout, const SiteId& from) {
  std::vector<const Contact*> ways;
  const auto add = [&](const Contact& site) {
    const bool listed = std::ranges::any_of(ways, [&](const Contact* way) { return way->id == site.id; });
    if (!listed && site.id != from && site.id != query.origin.id) ways.push_back(&site);
  };
  if (const auto lesson = run_time_learning_.find(query.work.kind);
      lesson != run_time_learning_.end() && !query.survey) {
    for (const Contact& guide : lesson->second.guides) {
      if (ways.size() < guides_asked) add(guide);
    }
  }
  std::vector<const Contact*> neighbours;
  for (const Overlay::Neighbour& known : overlay_.neighbours()) neighbours.push_back(&known.contact);
  here_.random.shuffle(neighbours);
  for (const Contact* site : neighbours) add(*site);
  ways.resize(std::min(ways.size(), static_cast<std::size_t>(std::max(fanout, 0))));

  ++query.hops;
  const Message message = std::move(query);
  for (const Contact* site : ways) here_.post.send(*site, message);
}

void Router::learn(const std::string& kind, const Contact& site) {
  if (!here_.strategy.learn) return;
  Lesson& lesson = lesson_for(kind);
  std::erase_if(lesson.guides, [&](const Contact& guide) { return guide.id == site.id; });
  lesson.guides.push_front(site);
  if (lesson.guides.size() > most_guides) lesson.guides.pop_back();
}

Router::Lesson& Router::lesson_for(const std::string& kind) {
  if (run_time_learning_.size() >= most_lessons && !run_time_learning_.contains(kind))
    run_time_learning_.erase(std::ranges::min_element(run_time_learning_, {},
                                                      [](const auto& entry) { return entry.second.learnt; }));
  Lesson& lesson = run_time_learning_[kind];
  lesson.learnt = here_.now();
  return lesson;
}

void Router::unlearn(const std::string& kind) {
  const auto lesson = run_time_learning_.find(kind);
  if (lesson == run_time_learning_.end()) return;
  std::deque<Contact>& guides = lesson->second.guides;
  for (std::size_t i = 0; i < guides_asked && !guides.empty(); ++i) guides.pop_front();
}

}  // namespace blomers::federation
