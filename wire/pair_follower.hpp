// Keeps a Link on the primary of a pair of schedulers: learns of the pair, finds its primary, and leaves
// one that has been replaced.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "wire/link.hpp"
#include "wire/net/scheduler_pair.hpp"

namespace blomers::wire {

class PairFollower {
 public:
  /// Is given a connection that is ready for calls, or else why there is none.
  using Found = std::function<void(std::shared_ptr<Connection>, const std::string& cause)>;

  /// `target` must outlive it. A connection is probed once in each `probe_period`.
  PairFollower(EventLoop& loop, const Target& target, ConnectionOptions options, Seconds probe_period);

  /// Null while the scheduler is not known to have a standby.
  const SchedulerPair* pair() const { return known_ ? &known_->pair : nullptr; }
  const Endpoint& endpoint() const { return endpoint_; }
  /// False if the connection is to a standby that has no primary.
  bool has_primary() const { return has_primary_; }

  /// With no pair known: asks about one on a connection to the target itself, without delaying other calls.
  void ask(Connection& connection);
  /// With a pair known: connects to its primary, or failing that to a standby, which relays calls.
  void find(Found found);

 private:
  struct Candidate {
    Endpoint endpoint;
    std::optional<Link> link;
    std::string cause;  ///< why it has failed
    int rank = 0;       ///< of its answer
    std::optional<KnownPair> told;
  };

  void begin_search(const std::vector<Endpoint>& endpoints);
  void dial(Candidate& candidate);
  void dial_the_rest();
  void question(Candidate& candidate, Connection& connection);
  void judge(Candidate& candidate, const Json& answer);
  void review_search();
  void end_search();
  void watch(Connection& connection);
  void probe();
  void take_answer(const Json& answer);
  void remember(std::optional<KnownPair> told);
  std::optional<KnownPair> pair_in(const Json& answer, const Endpoint& from) const;
  Json question_params() const;

  EventLoop& loop_;
  const Target& target_;
  ConnectionOptions options_;
  Seconds probe_period_;
  std::optional<KnownPair> known_;
  Endpoint endpoint_;
  bool has_primary_ = true;
  std::weak_ptr<Connection> watched_;
  bool probe_unanswered_ = false;
  Found found_;  ///< empty in a search beside a connection that leads to no primary
  std::list<Candidate> candidates_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();  ///< others may keep the connection
  Timer head_start_;
  Timer search_end_;
  Timer probe_timer_;
};

}  // namespace blomers::wire
