// The one process that runs and watches a user's tasks on a node, so that they outlive their dispatchers.
#pragma once

#include <deque>
#include <future>
#include <list>
#include <map>
#include <memory>

#include "dispatch/supervisor/agent_link.hpp"
#include "dispatch/supervisor/messages.hpp"
#include "dispatch/supervisor/records/journal.hpp"
#include "dispatch/supervisor/tasks/task_runner.hpp"
#include "wire/net/stream.hpp"

namespace blomers::dispatch {

class Supervisor {
 public:
  /// It serves `first_client`, and this user's connections to `listener`, which may be closed.
  Supervisor(wire::EventLoop& loop, Spool spool, FileDescriptor listener, FileDescriptor first_client);

  /// Whether it has no task, no client and nothing left to record or report.
  bool idle() const;

 private:
  struct Client {
    Client(wire::EventLoop& loop, FileDescriptor socket) : stream(loop, std::move(socket)) {}

    wire::Stream stream;
    std::shared_ptr<const SetEnvironment> environment = std::make_shared<SetEnvironment>();
  };

  enum class State {
    awaiting_permit,
    awaiting_room,  ///< in the spool
    awaiting_launcher,
    running,
    following,  ///< another supervisor has it
  };

  struct Attempt {
    Start request;
    Timestamp given;
    std::shared_ptr<const SetEnvironment> environment;
    std::vector<std::weak_ptr<Client>> clients;
    State state = State::awaiting_permit;
    bool has_permit = false;  ///< and has not used it
    orders::Status status;
    bool vacating = false;  ///< it is being stopped for its node's owner
  };

  void accept_client();
  void add_client(FileDescriptor socket);
  void read_requests(const std::shared_ptr<Client>& client);
  void start(const std::shared_ptr<Client>& client, Start request);
  bool stop(const std::string& stem);
  void release(const Release& request);
  void shut_down();

  using Step = void (Supervisor::*)(Attempt&);
  void advance(Attempt& attempt, Step step = &Supervisor::decide);
  void decide(Attempt& attempt);
  void begin(Attempt& attempt);
  void follow(Attempt& attempt, const Record& record);
  std::optional<std::string> reason_to_doubt(const Attempt& attempt) const;
  void launch(Attempt& attempt);
  void on_permit(const std::string& stem, bool permitted);
  void on_launcher_room();
  void on_status(const std::string& stem, orders::Status status);
  void poll();
  void touch_journals() const;

  Restraint restraint_for(const orders::Order& order) const;
  void restrain(Attempt& attempt);

  void set_status(Attempt& attempt, const orders::Status& status);
  void conclude(Attempt& attempt, orders::Status status);
  bool send_logs(const Attempt& attempt) const;
  void drop(Attempt& attempt, Reply reply);
  static void send(const Attempt& attempt, Reply reply);
  void report(const Attempt& attempt, orders::Status status, bool has_files);
  AgentLink& agent_at(const std::string& socket);

  wire::EventLoop& loop_;
  std::list<std::future<void>> removals_;  ///< early, so that the listener closes before they are awaited
  Spool spool_;
  Journal journal_;
  TaskRunner tasks_;
  std::map<std::string, Attempt> attempts_;  ///< by stem
  std::map<std::string, AgentLink> agents_;  ///< by socket
  std::deque<std::string> launch_queue_;     ///< the stems of those that await a launcher
  std::list<std::shared_ptr<Client>> clients_;
  bool shutting_down_ = false;
  FileDescriptor listener_;
  std::optional<wire::Watch> connecting_;
  wire::Timer poll_;
  wire::Timer touch_;
};

}  // namespace blomers::dispatch
