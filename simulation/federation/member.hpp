// One simulated site: a first-come, first-served machine, a store that survives a crash, and a
// Site that does not.
#pragma once

#include "simulation/federation/world.hpp"

namespace blomers::federation::simulator {

class Member final : public LocalScheduler, public Transport {
 public:
  Member(World& world, int number, Machine machine, int peer);

  /// From its store, as after a crash.
  void start();
  /// As by "kill -9".
  void kill() { site_.reset(); }
  /// Has the site do something, if it is alive. It may crash on the way.
  void act(const std::function<void(Site&)>& action);

  void submit(JobId id);
  /// As the job's user would. Nothing happens if the site is down or the job has ended.
  void cancel(JobId id);

  /// Null while it is dead.
  Site* site() { return site_.get(); }
  const Contact& contact() const { return contact_; }
  const Machine& machine() const { return machine_; }

 private:
  void quote(const Work& work, std::function<void(std::optional<Timestamp>)> answer) override;
  std::optional<std::string> profile(const Query& survey) override;
  bool may_delegate(JobId /*job*/, const Contact& /*site*/) override { return true; }
  bool commit(Agreement& agreement) override;
  void send(const Contact& to, const Message& message) override { world_.carry(number_, to, message); }

  bool commit_at_home(const Agreement& agreement);
  void commit_as_host(Agreement& agreement);
  std::optional<Timestamp> start_time(const Job& job) const;
  void enqueue(JobId id, bool may_leave);
  void dequeue(JobId id);
  void seek_host(JobId id);
  void finish(JobId id, std::uint64_t booking);
  void wake_when_due();

  struct Booking {
    std::uint64_t serial = 0;      ///< 0 while it has no place on the machine
    std::optional<Stage> outcome;  ///< of a hosted job, until its agreement says so
  };

  World& world_;
  int number_;
  Machine machine_;
  int peer_;
  Contact contact_;
  std::unique_ptr<Site> site_;
  Instant wake_at_ = Instant::max();

  // What survives a crash.
  std::map<std::pair<SiteId, Serial>, Agreement> store_;
  std::map<JobId, Booking> queue_;
  std::vector<Timestamp> cores_free_;  ///< ascending
};

}  // namespace blomers::federation::simulator
