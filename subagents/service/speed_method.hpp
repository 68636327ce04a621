// The method "speed.measure", by which a scheduler gets a first idea of a new node's speed.
#pragma once

#include <optional>
#include <thread>
#include <vector>

#include "wire/methods.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::agent {

/// The test runs once, at the first call, on a thread of the lowest priority that then ends.
class SpeedMethod {
 public:
  /// It refuses unless the agent `measures_this_machine`, and not a copy of another's /proc.
  SpeedMethod(wire::EventLoop& loop, wire::Methods& methods, bool measures_this_machine);

 private:
  void serve(const wire::Call& call);
  void answer_all();

  wire::EventLoop& loop_;
  std::optional<double> score_;
  std::vector<wire::Call> waiting_;
  std::jthread thread_;
};

}  // namespace blomers::agent
