// The attempts on one remote node, all started through one shell that stays open there.
#pragma once

#include <map>
#include <set>

#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"
#include "dispatch/engines/ssh/file_transfer.hpp"

namespace blomers::dispatch {

class NodeConnection {
 public:
  NodeConnection(wire::EventLoop& loop, Route route, const Spool& spool, Seconds lost_after);
  ~NodeConnection();

  void start(const Order& order, Engine::Listener listener);
  void stop(const Order& order);
  void release(const std::string& job_folder);

 private:
  enum class Phase { waiting, delivering, sent, collecting };
  struct Attempt {
    Order order;  ///< `repeated` once the node may have it
    Engine::Listener listener;
    Instant given;
    Phase phase = Phase::waiting;
    bool has_logs = false;
  };

  void connect();
  void on_line(std::string_view line);
  void lose_connection(const std::string& cause);
  void advance(const std::string& stem);
  void send_supervisor(Attempt& attempt, bool probe);
  void send_stop(const std::string& stem);
  void collect(Attempt& attempt, const Status& status);
  void finish(const std::string& stem, const Status& status);

  wire::EventLoop& loop_;
  Route route_;
  const Spool& spool_;
  Seconds lost_after_;
  FileTransfer transfer_;
  std::optional<Child> shell_;
  bool ready_ = false;
  std::optional<Instant> down_since_;
  std::map<std::string, Attempt, std::less<>> attempts_;  ///< by stem
  std::set<std::string> given_up_;                        ///< to be stopped if the node comes back
  std::set<std::string> jobs_;
  wire::Timer proceed_;
};

}  // namespace blomers::dispatch
