// Keeps a standby in step with the primary, and decides when the primary may go on without it.
#pragma once

#include <functional>
#include <optional>

#include "db/sqlite/changes.hpp"
#include "scheduler/standby/election.hpp"
#include "scheduler/standby/role.hpp"
#include "scheduler/standby/sender.hpp"

namespace blomers::standby {

/// While the standby is awaited, the loop's output gate holds all that follows a change until the standby has
/// stored it. That the primary goes on alone is on its disk, and in etcd, before the gate opens.
class Replication {
 public:
  enum class State { lost, copying, catching_up, in_step };

  /// None may destroy it.
  struct Events {
    std::function<void()> in_step;
    std::function<void(const std::string& cause)> lost;
    std::function<void(std::int64_t term)> outranked;
    /// The standby is absent, and may have taken over.
    std::function<void(const std::string& cause)> cut_off;
    /// With no etcd: asks whether we still reach the pool.
    std::function<void(std::function<void(bool)>)> check_reach;
    std::function<void(const Json&)> described;
  };

  /// `record` must have a peer, and outlive it.
  Replication(wire::EventLoop& loop, db::Database& database, PairRecord& record, const RoleSettings& settings,
              Events events);

  /// Dials the peer's present address, in place of any earlier one.
  void connect(std::shared_ptr<const tls::Context> context);
  void use_tls(std::shared_ptr<const tls::Context> context);
  /// `done` is given an error, or nothing once the standby can no longer take over.
  void release_standby(const std::function<void(const std::string& error)>& done);

  /// For a primary that is about to end: it touches the record no more, and calls no event.
  void halt();

  State state() const { return state_; }
  /// Why the standby is lost.
  const std::string& cause() const { return cause_; }
  const std::string& etcd_error() const { return etcd_error_; }

 private:
  using Done = std::function<void(const std::string& error)>;

  void append(std::string_view changes);
  void send_copy();
  void take_stored(Position position, std::optional<int> ticket);
  void take_absence(const std::string& cause);
  void go_alone(const Done& done);
  void open_gate();
  void lead(bool fence, const Done& done);
  void save_in_step(bool in_step);

  wire::EventLoop& loop_;
  db::Database& database_;
  PairRecord& record_;
  const RoleSettings& settings_;
  Events events_;
  State state_ = State::lost;
  std::string cause_ = "it has yet to answer";
  std::string etcd_error_;
  Position position_ = 1;
  Position awaited_since_ = 1;  ///< what came before may have been acknowledged without the standby
  bool confirmed_ = false;      ///< the standby has that too
  int going_alone_ = 0;         ///< requests that are under way
  std::shared_ptr<bool> running_ = std::make_shared<bool>();  ///< null once it is halted
  wire::Timer flush_;
  wire::Timer renewal_;
  db::ChangeRecorder recorder_;
  std::optional<Election> election_;
  std::optional<Sender> sender_;
};

}  // namespace blomers::standby
