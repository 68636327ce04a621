// Answers reads from the standby's own copy, while there is no primary to ask.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "wire/methods.hpp"
#include "wire/net/loop_thread.hpp"

namespace blomers::standby {

/// A whole scheduler that changes nothing is started for that, on a thread of its own, at the first call.
/// It shows the copy as it was then, so it must be destroyed when that changes.
class LocalReads {
 public:
  /// Gives the methods of such a scheduler, which lives as long as they do.
  using Start = std::function<std::shared_ptr<const wire::Methods>(wire::EventLoop&)>;

  LocalReads(wire::EventLoop& callers_loop, Start start);

  /// If the method is no read, `refuse` is called on the caller's loop instead.
  void answer(const std::string& method, const wire::Call& call, std::function<void()> refuse);

 private:
  wire::EventLoop& callers_loop_;
  Start start_;
  wire::EventLoop loop_;
  std::shared_ptr<const wire::Methods> methods_;
  std::string failure_;  ///< of the start
  wire::LoopThread thread_{loop_};
};

}  // namespace blomers::standby
