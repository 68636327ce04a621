// Gives the federation its view of this scheduler's queue, plan and pool.
#pragma once

#include "scheduler/federation/federation.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

class FederationAdapter final : public federation::SchedulerFacade {
 public:
  FederationAdapter(wire::Executor& executor, PersistentQueue& jobs, Planning& planning,
                    nodes::LivePool& pool)
      : executor_(executor), jobs_(jobs), planning_(planning), pool_(pool) {}

 private:
  using JobId = queue::JobId;

  void connect(Hooks hooks) override;
  std::vector<JobId> queued_jobs() const override;
  std::optional<federation::JobStatus> status(JobId id) const override;
  const db::JobJournal& journal() const override { return jobs_.journal(); }
  void delegate(JobId id, const Save& save) override { jobs_.delegate(id, save); }
  void take_back(JobId id, const Save& save) override { jobs_.take_back(id, save); }
  void end_delegated(JobId id, const db::JobEnd& end, const Save& save) override {
    jobs_.end_delegated(id, end, save);
  }
  void add_hosted(model::Job job, federation::Serial serial, const Save& save) override;
  void end_hosted(JobId id, const std::string& outcome, const Save& save) override {
    jobs_.end_hosted(id, outcome, save);
  }
  void when_planned(std::function<void()> callback) override { planning_.when_current(std::move(callback)); }
  void try_job(std::function<model::Job()> make_job,
               std::function<void(std::optional<model::Period>)> answer) override;
  std::optional<int> idle_threads() const override;
  federation::PoolStatus pool_status() const override;
  std::optional<federation::NodeMatch> match(const model::Job& job) const override;
  std::optional<federation::AvailableNode> any_available_node() const override;

  wire::Executor& executor_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  wire::Executor::Submit worker_ = executor_.make_worker(64);
};

}  // namespace blomers::service
