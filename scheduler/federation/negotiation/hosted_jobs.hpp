// The host's side of its agreements. It decides each proposal once, and repeats that answer ever after.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "scheduler/federation/negotiation/context.hpp"

namespace blomers::federation {

class HostedJobs {
 public:
  explicit HostedJobs(Context& here) : here_(here) {}

  /// Takes up a stored agreement. One that is settled, and long expired, may be left out.
  void resume(Agreement agreement);
  /// Whether the owner's terms let it in just now, whatever the plan.
  bool would_serve(const Contact& home, const Work& work) const;
  /// Says when the work could end here on the owner's terms, and by `latest`; or else nothing.
  void consider(const Contact& home, const Work& work, std::optional<Timestamp> latest,
                std::function<void(std::optional<Timestamp>)> answer);
  /// Tells the home site how a guest is going. `returned` is only for one that has not started. If this
  /// cannot be stored the guest stays, so say it again.
  void report(JobId job, Stage stage, const std::string& report);

  void receive(const Contact& from, const Proposal& proposal);
  void receive(const Contact& from, const Recall& recall);
  void receive(const Contact& from, const Receipt& receipt);
  void tick();
  Instant next_due() const;

  /// Null if there is no record of it.
  const Agreement* find(const SiteId& home, Serial serial) const;
  /// The guests that are here now.
  std::vector<const Agreement*> present() const;

 private:
  using Key = std::pair<SiteId, Serial>;

  Burden burden() const;
  void decide_next();
  void decide(Agreement agreement, std::optional<Timestamp> end);
  void change(Agreement agreement);
  void tell(const Agreement& agreement);

  Context& here_;
  std::map<Key, Agreement> agreements_;
  std::map<JobId, Key> present_;
  std::map<Key, Retry> unsettled_;         ///< over, with no receipt yet
  std::multimap<Timestamp, Key> settled_;  ///< by when they may be forgotten
  std::deque<Agreement> undecided_;        ///< one at a time, so that each quote knows of the last guest
};

}  // namespace blomers::federation
