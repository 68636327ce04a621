// Lets an attempt end by adding tasks to its job, in place of running its command.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "scheduler/execution/dispatchers.hpp"

namespace blomers::service {

/// The new definition and the attempt's end share a transaction, so a request that is repeated adds nothing.
class JobGrowth {
 public:
  enum class Verdict {
    grown,
    started,  ///< the attempt's command has started, so it must be followed
    over,     ///< the attempt has ended, or is being stopped
    refused,
  };

  struct Request {
    std::string user;
    std::string attempt;  ///< its stem
    std::string text;     ///< `queue::Growth::part`, as a job file
    std::vector<std::string> replaces;
    std::string warnings;  ///< for the attempt's message
    /// Called once the verdict is on disk. `message` says what was added, or why nothing was.
    std::function<void(Verdict, const std::string& message)> answer;
  };

  JobGrowth(wire::Executor& executor, PersistentQueue& jobs, Attempts& attempts, Dispatchers& dispatchers);

  void grow(Request request);

 private:
  /// What a worker has made of the first request.
  struct Draft {
    int revision = 0;  ///< of the job that it started from
    std::optional<model::Job> job;
    std::string message;
  };

  void start_next();
  void apply(Draft draft);
  /// Null, once it has answered the first request, if that can add nothing.
  Attempt* attempt_of_first();
  void answer_first(Verdict verdict, const std::string& message = "");

  wire::Executor& executor_;
  PersistentQueue& jobs_;
  Attempts& attempts_;
  Dispatchers& dispatchers_;
  std::deque<Request> requests_;
  bool busy_ = false;
  wire::Executor::Submit worker_;
};

}  // namespace blomers::service
