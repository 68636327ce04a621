// Says when another site's job could end here, by planning it behind all that is queued.
#pragma once

#include "scheduler/federation/negotiation/message.hpp"
#include "scheduler/federation/premises.hpp"

namespace blomers::service {

class Quotes {
 public:
  explicit Quotes(const Premises& premises) : at_(premises) {}

  /// As `Workplace::quote`.
  void quote(const community::Work& work, std::function<void(std::optional<Timestamp>)> answer);

 private:
  const Premises& at_;
  Worker trials_{1, 64};
};

}  // namespace blomers::service
