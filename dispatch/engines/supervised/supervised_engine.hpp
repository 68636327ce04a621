// The attempts on one machine, all handed to its supervisor over one connection that comes back by itself.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/engine.hpp"
#include "dispatch/supervisor/messages.hpp"

namespace blomers::dispatch {

/// An attempt that may have been started is first asked after, and is started only if it is absent.
class SupervisedEngine : public Engine {
 public:
  ~SupervisedEngine() override;

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& job_folder) override;

 protected:
  enum class Phase {
    waiting,     ///< for the connection
    preparing,   ///< its files are on their way, or its claim is
    sent,        ///< the supervisor has it
    collecting,  ///< it has ended
  };

  struct Attempt {
    Order order;  ///< `repeated` once the supervisor may have it
    Listener listener;
    Instant given;
    Phase phase = Phase::waiting;
    std::map<Reply::Kind, std::string> replies;  ///< that came ahead of its end
    int failed_collections = 0;
  };

  /// Attempts that may be running are given up when there has been no connection for `lost_after`.
  SupervisedEngine(wire::EventLoop& loop, ClaimFunction claim, Seconds lost_after);

  /// The program whose input and output are the connection. Throws an Error.
  virtual Spawn relay_command() = 0;
  /// What it is sent before it says that it is ready.
  virtual std::string greeting() const { return ""; }
  virtual void on_ready(const Ready& /*ready*/) {}
  virtual std::string encode(const Request& request) const { return format_request(request) + '\n'; }
  virtual Start start_request(const Attempt& attempt) const;
  virtual Release release_request(const std::string& job_folder) { return {job_folder}; }
  /// The end of an attempt that the supervisor could not be asked about.
  virtual Status failure_to_connect(const Order& order, const std::string& cause) const = 0;

  /// Before a start. It must call `launch` or `finish`, now or later.
  virtual void prepare(Attempt& attempt) { launch(attempt); }
  virtual void progress(const Attempt& attempt, const Status& status) { attempt.listener(status); }
  /// After an end. It must call `finish` or `send_again`, now or later.
  virtual void collect(Attempt& attempt, const Status& status) { finish(attempt, status); }

  void launch(Attempt& attempt);
  void send_again(Attempt& attempt, Seconds delay);
  void finish(const Attempt& attempt, const Status& status);
  /// As `launch`, once the scheduler has granted its claim.
  void claim_and_launch(Attempt& attempt);

  const std::map<std::string, Attempt>& attempts() const { return attempts_; }
  bool connected() const { return ready_; }

 private:
  void connect();
  void lose_connection(const std::string& cause);
  void on_line(std::string_view line);
  void send_waiting();
  void send_start(Attempt& attempt, bool probe);

  wire::EventLoop& loop_;
  ClaimFunction claim_;
  Seconds lost_after_;
  std::optional<Child> relay_;
  bool ready_ = false;
  std::optional<Instant> down_since_;
  std::map<std::string, Attempt> attempts_;  ///< by stem
  std::set<std::string> waiting_;
  std::set<std::string> given_up_;  ///< to be stopped if the connection comes back
  std::set<std::string> jobs_;
  wire::Timer proceed_;
};

}  // namespace blomers::dispatch
