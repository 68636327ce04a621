// The host site's side of its agreements. It decides each proposal once, and repeats that answer if asked.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "scheduler/federation/negotiation/context.hpp"

namespace blomers::federation {

class HostedJobs {
 public:
  explicit HostedJobs(Context& context) : context_(context) {}

  /// Resumes a stored agreement. One that is settled, and long expired, may be left out.
  void resume(Agreement agreement);
  /// Whether the hosting rules admit the work now, regardless of the plan.
  bool would_serve(const Contact& home, const Work& work) const;
  /// Answers with the work's end here, if that meets the hosting rules and `latest`; or else with nothing.
  void consider(const Contact& home, const Work& work, std::optional<Timestamp> latest,
                std::function<void(std::optional<Timestamp>)> answer);
  /// Sends a hosted job's progress to its home site. `returned` is only for a job that has not started.
  /// If a new stage cannot be stored, nothing changes and the caller must report it again.
  void report(JobId job, Stage stage, const std::string& report);

  void receive(const Contact& from, const Proposal& proposal);
  void receive(const Contact& from, const Recall& recall);
  void receive(const Contact& from, const Receipt& receipt);
  void tick();
  Instant next_due() const;

  /// Null if there is no record of it.
  const Agreement* find(const SiteId& home, Serial serial) const;
  /// The jobs that are hosted now.
  std::vector<const Agreement*> present() const;

 private:
  using Key = std::pair<SiteId, Serial>;

  HostedLoad hosted_load() const;
  void decide_next();
  void decide(Agreement agreement, std::optional<Timestamp> end);
  void change(Agreement agreement);
  void send_status(const Agreement& agreement);

  Context& context_;
  std::map<Key, Agreement> agreements_;
  std::map<JobId, Key> present_;
  std::map<Key, Retry> unsettled_;         ///< over, with no receipt yet
  std::multimap<Timestamp, Key> settled_;  ///< by when they may be forgotten
  std::deque<Agreement> undecided_;  ///< one at a time, so that each quote counts the job accepted before
};

}  // namespace blomers::federation
