// The methods "schedule.*" and "plan.preview".
#pragma once

#include <memory>
#include <string>

#include "scheduler/queue/planning.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class PlanMethods {
 public:
  PlanMethods(wire::Methods& methods, const Clock& clock, Planning& planning);

 private:
  struct Rendering;

  void send_schedule(const wire::Call& call);
  void send_every_task(const wire::Call& call);
  void send_status(const wire::Call& call) const;
  void preview(const wire::Call& call);

  const Clock& clock_;
  Planning& planning_;
  std::shared_ptr<Rendering> rendering_;
  Worker renderings_{1, 256};
  Worker whole_plans_{1, 8};
  Worker previews_{1, 8};
};

}  // namespace blomers::service
