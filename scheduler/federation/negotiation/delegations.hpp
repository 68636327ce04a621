// The home site's side of its agreements.
#pragma once

#include <functional>
#include <map>

#include "scheduler/federation/negotiation/context.hpp"

namespace blomers::federation {

class Delegations {
 public:
  /// `on_answer` is called when a host has accepted a job, or has given it back.
  Delegations(Context& context, std::function<void(const Agreement&)> on_answer)
      : context_(context), on_answer_(std::move(on_answer)) {}

  /// Resumes a stored agreement that is not over.
  void resume(Agreement agreement);
  /// Holds the job back and proposes it to `host`. False if it cannot be held back.
  bool propose(JobId job, const Contact& host, const Work& work, std::optional<Timestamp> latest);
  /// Ends the job here, and at its host as soon as that can be reached. False if nothing was changed.
  bool recall(JobId job);

  void receive(const Contact& from, const Status& status);
  void tick();
  Instant next_due() const;

  /// Null unless the job is delegated, or proposed.
  const Agreement* find(JobId job) const;
  std::vector<const Agreement*> open() const;
  std::size_t count() const { return open_.size(); }

 private:
  struct Open {
    Agreement agreement;
    std::optional<Retry> retry;  ///< while the host owes an answer
  };

  void ask(Open& open);

  Context& context_;
  std::function<void(const Agreement&)> on_answer_;
  std::map<Serial, Open> open_;
  std::map<JobId, Serial> serials_;
};

}  // namespace blomers::federation
