// The primary's link to its standby: sends it a copy of the database, and then the log of changes.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "db/sqlite/database.hpp"
#include "scheduler/standby/pairing/backlog.hpp"
#include "scheduler/standby/pairing/greeting.hpp"
#include "wire/link.hpp"
#include "wire/net/loop_thread.hpp"

namespace blomers::standby {

/// It has a thread of its own, so that the standby syncs while the primary does, and hears from a primary
/// whose loop is busy. Its methods are for the primary's thread, and never block.
class Sender {
 public:
  /// They are called on the primary's loop, and not once this is destroyed.
  struct Events {
    /// The standby has the log on disk up to `position`. If it takes itself to be behind, there is a
    /// `ticket` for `confirm`.
    std::function<void(Position position, std::optional<int> ticket)> stored;
    /// It has not answered for the time-out, once more.
    std::function<void(const std::string& cause)> absent;
    std::function<void()> needs_copy;
    std::function<void(std::int64_t term)> outranked;
    /// What it says of its settings and its state folder.
    std::function<void(const Json&)> described;
  };

  /// The log is at `start`. `folder` takes the copy while that is made.
  Sender(wire::EventLoop& primary_loop, PairRecord record, wire::Target standby, Seconds timeout,
         std::filesystem::path folder, Position start, Events events);

  /// Unless it `is_awaited`, a long backlog is dropped, and the standby then needs a copy.
  void append(std::string bytes, bool is_awaited);
  /// `snapshot` must hold all that was appended, and no more.
  void send_copy(db::Snapshot snapshot);
  /// Tells the standby that it is in step, unless it has been absent since.
  void confirm(int ticket);
  void use_tls(std::shared_ptr<const tls::Context> context);

 private:
  enum class Phase { greeting, awaiting_copy, copying, installing, streaming };

  void report(std::function<void()> event);
  void check_standby(wire::Connection& connection);
  void tick();
  void send_next();
  void call(std::string_view method, const Json& params, void (Sender::*take)(const Json&), Seconds timeout);
  void take_greeting(const Json& answer);
  void make_copy(const std::shared_ptr<db::Snapshot>& snapshot);
  void send_part_of_copy();
  void take_receipt(const Json& answer);
  void take_position(const Json& answer);
  void fail(const std::string& cause);

  wire::EventLoop& primary_loop_;
  const PairRecord record_;
  const Seconds timeout_;
  const std::filesystem::path folder_;
  const Events events_;
  const std::shared_ptr<bool> alive_ = std::make_shared<bool>();

  // The rest belongs to its own thread.
  wire::EventLoop loop_;
  Phase phase_ = Phase::greeting;
  std::string log_id_;  ///< names the copy that the backlog continues; empty if there is none
  Backlog backlog_;
  FileDescriptor copy_;
  std::uint64_t copied_ = 0;
  bool calling_ = false;
  bool heartbeat_due_ = false;
  bool in_step_ = false;
  bool said_in_step_ = false;  ///< in the latest call
  int silent_ticks_ = 0;
  int absences_ = 0;
  int rest_ticks_ = 0;  ///< before the next copy may begin
  std::string cause_;
  Position reported_ = 0;
  wire::Methods notifications_;
  wire::Timer ticker_;
  wire::Link link_;
  Worker copier_{1, SIZE_MAX};
  std::optional<wire::LoopThread> thread_;
};

}  // namespace blomers::standby
