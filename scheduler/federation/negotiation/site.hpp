// One member of a federation: a state machine over messages and a clock, with no socket, thread or store of
// its own.
#pragma once

#include "scheduler/federation/negotiation/hosted_jobs.hpp"
#include "scheduler/federation/negotiation/negotiator.hpp"

namespace blomers::federation {

/// Call `tick` at `next_due`, which any other call may change.
class Site {
 public:
  struct SurveyReply {
    Contact site;
    int hops = 0;
    std::string profile;
  };

  /// `stored` are the agreements that were not settled when it last stopped.
  Site(Context context, std::vector<Agreement> stored);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  /// The caller must have authenticated `from`.
  void receive(const Contact& from, const Message& message);
  void tick();
  Instant next_due() const;

  /// Asks every site whether it has what `work` needs, and gives the answers that come within `wait`.
  void survey(Work work, Seconds wait, std::function<void(std::vector<SurveyReply>)> done);

  const Contact& self() const { return context_.self; }
  const Strategy& strategy() const { return context_.strategy; }
  void configure(Strategy strategy, HostingRules rules);
  Overlay& overlay() { return overlay_; }
  Negotiator& negotiator() { return negotiator_; }
  Delegations& delegations() { return delegations_; }
  HostedJobs& hosted_jobs() { return hosted_jobs_; }

 private:
  struct Survey {
    Instant due;
    std::map<SiteId, SurveyReply> replies;
    std::function<void(std::vector<SurveyReply>)> done;
  };

  void answer(const Contact& from, const Query& query);
  void take(const Contact& from, const Offer& offer);

  Context context_;
  Overlay overlay_;
  Router router_;
  Delegations delegations_;
  Negotiator negotiator_;
  HostedJobs hosted_jobs_;
  std::map<Serial, Survey> surveys_;
};

}  // namespace blomers::federation
