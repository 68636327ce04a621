// Says when another site's job could end here, by planning it behind all that is queued.
#pragma once

#include "scheduler/federation/negotiation/message.hpp"
#include "scheduler/federation/scheduler_parts.hpp"

namespace blomers::service {

class Quotes {
 public:
  explicit Quotes(const SchedulerParts& parts) : at_(parts) {}

  /// As `LocalScheduler::quote`.
  void quote(const federation::Work& work, std::function<void(std::optional<Timestamp>)> answer);

 private:
  const SchedulerParts& at_;
  Worker trials_{1, 64};
};

}  // namespace blomers::service
