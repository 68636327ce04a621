// Reads and writes a large job's definition off the event loop, before a request commits.
#pragma once

#include <functional>
#include <memory>

#include "wire/call.hpp"
#include "wire/net/executor.hpp"

namespace blomers::service {

class RequestPreparer {
 public:
  explicit RequestPreparer(wire::Executor& executor);

  /// Calls `prepare`, on another thread if the job has many `copies`, and then `commit` on this one. What
  /// either throws is the call's answer.
  void run(const wire::Call& call, std::int64_t copies, std::function<void()> prepare,
           std::function<void()> commit);

 private:
  wire::Executor& executor_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  wire::Executor::Submit worker_;
};

}  // namespace blomers::service
