// Lets users follow, explain and cancel their jobs from home while other sites have them.
#pragma once

#include "scheduler/federation/referrals.hpp"
#include "scheduler/queue/methods/elsewhere.hpp"

namespace blomers::service {

class Absentees final : public Elsewhere {
 public:
  Absentees(const Premises& premises, Couriers& couriers, LiveSite& site, const Registry& registry,
            const Escorts& escorts, const Referrals& referrals)
      : at_(premises),
        couriers_(couriers),
        site_(site),
        registry_(registry),
        escorts_(escorts),
        referrals_(referrals) {}

  std::vector<queue::JobId> jobs_away() const override;
  void describe(const db::JobRow& row, Json& summary) const override;
  void require_ours_alone(const db::JobRow& row) const override;
  void recall(queue::JobId id) override;
  bool is_hosted(const db::JobRow& row) const override { return hosting_of(row).has_value(); }
  void get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) override;
  void explain(const wire::Call& call, const db::JobRow& row) override;
  std::function<void(Json&)> remark_on(queue::JobId id) const override { return referrals_.remark_on(id); }

 private:
  /// The agreement under which the job is away, or under which it ended.
  std::optional<community::Agreement> hosting_of(const db::JobRow& row) const;
  void ask_host(const community::Agreement& agreement, const char* method, const wire::Call& call,
                bool as_owner, wire::OnAnswer on_answer);

  const Premises& at_;
  Couriers& couriers_;
  LiveSite& site_;
  const Registry& registry_;
  const Escorts& escorts_;
  const Referrals& referrals_;
};

}  // namespace blomers::service
