// Which of this site's jobs look for another: those that have not begun, and fit nowhere or would be late.
#pragma once

#include "scheduler/federation/escorts.hpp"

namespace blomers::service {

class Referrals {
 public:
  Referrals(const Premises& premises, LiveSite& site, const Escorts& escorts)
      : at_(premises), site_(site), escorts_(escorts), last_homecoming_(premises.clock.monotonic()) {}

  /// Begins and ends searches, as the plan in force has it.
  void review();
  /// Whether the site has been told to join others, and so may soon have neighbours.
  void expect_company(bool expected) { expects_company_ = expected; }

  /// As `Elsewhere::remark_on`.
  std::function<void(Json&)> remark_on(queue::JobId id) const;

 private:
  struct Referral {
    std::optional<community::Work> work;  ///< none if the job is too large
    Instant since;
  };

  /// Null unless the job may leave, and would gain by it.
  const model::PlannedJob* wanting(const queue::QueuedJob& job) const;
  bool is_hopeful(queue::JobId id) const;

  const Premises& at_;
  LiveSite& site_;
  const Escorts& escorts_;
  std::map<queue::JobId, Referral> referrals_;
  bool expects_company_ = false;
  std::size_t away_ = 0;
  Instant last_homecoming_;
};

}  // namespace blomers::service
