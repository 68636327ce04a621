// What the negotiation needs of its own site, real or simulated.
#pragma once

#include <functional>

#include "scheduler/federation/negotiation/agreement.hpp"

namespace blomers::federation {

class LocalScheduler {
 public:
  virtual ~LocalScheduler() = default;

  /// Says, at once or later, when the work would end here without delaying any job that is here
  /// already; nothing if it cannot be done.
  virtual void quote(const Work& work, std::function<void(std::optional<Timestamp>)> answer) = 0;

  /// The answer to a survey; nothing if this site lacks what is asked for.
  virtual std::optional<std::string> profile(const Query& survey) = 0;

  /// Whether the job's user could have it run at that site.
  virtual bool may_delegate(JobId job, const Contact& site) = 0;

  /// Stores the agreement and makes the queue agree with it, both or neither, durably before it returns:
  ///
  ///     stage      at home                 at the host
  ///     proposed   holds the job back
  ///     accepted                           queues the job, and sets `job`
  ///     returned   queues the job again    drops the job
  ///     the rest   ends the job            drops the job
  ///
  /// A recalled job ends at home at once. False if nothing was changed: the store has failed, or a job
  /// to hold back has started.
  virtual bool commit(Agreement& agreement) = 0;
};

}  // namespace blomers::federation
