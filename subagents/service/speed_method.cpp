#include "subagents/service/speed_method.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

#include "core/json.hpp"
#include "subagents/cpu/speed_test.hpp"

namespace blomers::agent {

SpeedMethod::SpeedMethod(wire::EventLoop& loop, wire::Methods& methods, bool measures_this_machine)
    : loop_(loop) {
  methods.add("speed.measure", wire::Role::reader, "", [this, measures_this_machine](const wire::Call& call) {
    if (!measures_this_machine)
      throw wire::RpcError(wire::Fault::unavailable,
                           "this agent does not measure the machine that it runs on");
    serve(call);
  });
}

void SpeedMethod::serve(const wire::Call& call) {
  constexpr std::size_t most_waiting = 64;
  constexpr int lowest_priority = 19;
  if (waiting_.size() == most_waiting)
    throw wire::RpcError(wire::Fault::unavailable, "the test is running; try again");
  waiting_.push_back(call);
  if (score_) return answer_all();
  if (thread_.joinable()) return;
  thread_ = std::jthread([this] {
    ::setpriority(PRIO_PROCESS, ::gettid(), lowest_priority);
    loop_.post([this, score = subagents::measure_processor_speed()] {
      thread_.join();
      score_ = score;
      answer_all();
    });
  });
}

void SpeedMethod::answer_all() {
  for (const wire::Call& call : std::exchange(waiting_, {}))
    call.reply({{"score", score_.value()}, {"version", subagents::speed_test_version}});
}

}  // namespace blomers::agent
