#include "wire/pair_follower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"

namespace blomers::wire {
namespace {

// As in Happy Eyeballs (RFC 8305), the likeliest address is tried alone at first.
constexpr Seconds head_start{0.25};
/// How long an answer from a standby waits for a better one.
constexpr Seconds wait_for_primary{1};
constexpr Seconds probe_patience{1};

constexpr int lone_standby_rank = 1;
constexpr int relaying_standby_rank = 2;
constexpr int primary_rank = 3;

}  // namespace

PairFollower::PairFollower(EventLoop& loop, const Target& target, ConnectionOptions options,
                           Seconds probe_period)
    : loop_(loop),
      target_(target),
      options_(std::move(options)),
      probe_period_(probe_period),
      known_(KnownPair::load(target.pair_file)),
      endpoint_(target.endpoint),
      head_start_(loop, [this] { dial_the_rest(); }),
      search_end_(loop, [this] { end_search(); }),
      probe_timer_(loop, [this] { probe(); }) {}

void PairFollower::ask(Connection& connection) {
  endpoint_ = target_.endpoint;
  has_primary_ = true;
  watch(connection);
  connection.call(schedulers_method, question_params(),
                  [this, alive = std::weak_ptr(alive_)](Json& answer, const std::optional<RpcError>& error) {
                    if (!error && !alive.expired()) take_answer(answer);
                  });
}

void PairFollower::find(Found found) {
  found_ = std::move(found);
  probe_timer_.cancel();
  begin_search(known_->endpoints(target_.endpoint, target_.tls != nullptr));
}

void PairFollower::begin_search(const std::vector<Endpoint>& endpoints) {
  search_end_.cancel();
  candidates_.clear();
  for (const Endpoint& each : endpoints) candidates_.emplace_back().endpoint = each;
  if (candidates_.empty()) return;
  dial(candidates_.front());
  head_start_.start(head_start);
}

void PairFollower::dial(Candidate& candidate) {
  const auto down = [this, &candidate](const std::string& cause) {
    candidate.rank = 0;
    candidate.cause = cause;
    review_search();
  };
  candidate.link.emplace(
      loop_, Target{candidate.endpoint, target_.tls, target_.peer, target_.token}, options_,
      Link::Events{[this, &candidate](Connection& connection) { question(candidate, connection); }, down},
      Seconds{1});
}

void PairFollower::dial_the_rest() {
  for (Candidate& candidate : candidates_) {
    if (!candidate.link) dial(candidate);
  }
}

void PairFollower::question(Candidate& candidate, Connection& connection) {
  const auto answered = [this, &candidate, &connection](Json& answer, const std::optional<RpcError>& error) {
    try {
      // A scheduler of release 0.1.0 has no standby.
      if (error && error->fault() != Fault::unknown_method) throw RpcError(*error);
      judge(candidate, answer);
    } catch (const Error& failure) {
      connection.close(failure.what());
    }
  };
  connection.on_notification(std::string(schedulers_method),
                             [this, &candidate](const Json& answer) { judge(candidate, answer); });
  connection.call(schedulers_method, question_params(), answered);
}

void PairFollower::judge(Candidate& candidate, const Json& answer) {
  candidate.told = pair_in(answer, candidate.endpoint);
  const bool is_same_pair = candidate.told && known_ && candidate.told->pair.id == known_->pair.id;
  const bool is_member = known_ && std::ranges::any_of(known_->pair.members, [&](const auto& each) {
                           return member(answer, "member") == each.id;
                         });
  if (candidate.endpoint != target_.endpoint && !is_member && !is_same_pair)
    throw Error("it is now another site's scheduler");
  if (member(answer, "role") == "standby") {
    candidate.rank = member(answer, "has_primary") == true ? relaying_standby_rank : lone_standby_rank;
  } else if (is_same_pair && candidate.told->pair.term < known_->pair.term) {
    throw Error("it is no longer the primary");
  } else {
    candidate.rank = primary_rank;
  }
  review_search();
}

void PairFollower::review_search() {
  const int best = std::ranges::max_element(candidates_, {}, &Candidate::rank)->rank;
  const auto is_over = [](const Candidate& each) { return each.rank > 0 || !each.cause.empty(); };
  if (best == primary_rank || std::ranges::all_of(candidates_, is_over)) return search_end_.start(Seconds{0});
  head_start_.start(Seconds{0});
  if (best > 0 && !search_end_.pending()) search_end_.start(wait_for_primary);
}

void PairFollower::end_search() {
  head_start_.cancel();
  std::list<Candidate> tried = std::exchange(candidates_, {});
  const Candidate& best = *std::ranges::max_element(tried, {}, &Candidate::rank);
  const Found found = std::exchange(found_, nullptr);
  if (!found) {
    const std::shared_ptr<Connection> useless = watched_.lock();
    if (best.rank != primary_rank || !useless || (has_primary_ && !probe_unanswered_)) return;
    if (best.told) remember(best.told);
    return useless->close(best.endpoint.to_string() + " is the primary");
  }
  if (best.rank == 0) {
    std::vector<std::string> causes;
    for (const Candidate& each : tried) {
      const std::string cause = each.cause.empty() ? "no answer" : each.cause;
      const bool is_named = each.endpoint == target_.endpoint;
      causes.insert(is_named ? causes.begin() : causes.end(),
                    is_named ? cause : fmt::format("nor {}: {}", each.endpoint.to_string(), cause));
    }
    return found(nullptr, fmt::to_string(fmt::join(causes, "; ")));
  }
  endpoint_ = best.endpoint;
  has_primary_ = best.rank != lone_standby_rank;
  remember(best.told);
  const std::shared_ptr<Connection> connection = best.link->connection()->shared_from_this();
  tried.clear();
  watch(*connection);
  found(connection, "");
}

void PairFollower::watch(Connection& connection) {
  watched_ = connection.weak_from_this();
  probe_unanswered_ = false;
  connection.on_notification(std::string(schedulers_method),
                             [this, alive = std::weak_ptr(alive_)](const Json& answer) {
                               if (!alive.expired()) take_answer(answer);
                             });
  if (known_) probe_timer_.start(probe_period_);
}

/// A silent primary may only be busy, so the connection is kept until another one has taken its place.
/// The same goes for a standby with no primary, which may only be cut off from it.
void PairFollower::probe() {
  const std::shared_ptr<Connection> connection = watched_.lock();
  if (!known_ || !connection || !connection->is_open()) return;
  if (probe_unanswered_ || !has_primary_) {
    std::vector<Endpoint> others = known_->endpoints(target_.endpoint, target_.tls != nullptr);
    std::erase(others, endpoint_);
    if (candidates_.empty()) begin_search(others);
    return probe_timer_.start(std::max(probe_patience, probe_period_ / 2));
  }
  probe_unanswered_ = true;
  probe_timer_.start(probe_patience);
  const auto answered = [this, alive = std::weak_ptr(alive_)](Json&, const std::optional<RpcError>&) {
    if (alive.expired()) return;
    probe_unanswered_ = false;
    probe_timer_.start(probe_period_);
  };
  connection->ping(answered, std::chrono::days{1});
}

void PairFollower::take_answer(const Json& answer) {
  has_primary_ = member(answer, "has_primary") != false;
  remember(pair_in(answer, endpoint_));
  if (known_ && !probe_timer_.pending()) probe_timer_.start(probe_period_);
}

void PairFollower::remember(std::optional<KnownPair> told) {
  const bool is_older =
      told && known_ && told->pair.id == known_->pair.id && told->pair.term < known_->pair.term;
  // If the address that was given is no longer in use, the way to the other one must not be forgotten.
  if (is_older || told == known_ || (!told && endpoint_ != target_.endpoint)) return;
  known_ = std::move(told);
  std::error_code ignored;
  try {
    if (known_) return known_->save(target_.pair_file);
    std::filesystem::remove(target_.pair_file, ignored);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): with no folder to write to, memory has to do
  }
}

std::optional<KnownPair> PairFollower::pair_in(const Json& answer, const Endpoint& from) const {
  if (member(answer, "pair").is_null()) return std::nullopt;
  const bool is_named = from == target_.endpoint || !known_;
  return KnownPair{SchedulerPair::from_json(member(answer, "pair")),
                   is_named ? required_member<std::string>(answer, "member") : known_->named};
}

Json PairFollower::question_params() const {
  Json params{{"watch", true}};
  if (known_) params.update({{"term", known_->pair.term}, {"proof", known_->pair.proof}});
  return params;
}

}  // namespace blomers::wire
