#include "scheduler/queue/request_preparer.hpp"

#include <utility>

namespace blomers::service {

RequestPreparer::RequestPreparer(wire::Executor& executor)
    : executor_(executor), worker_(executor.make_worker(16)) {}

void RequestPreparer::run(const wire::Call& call, std::int64_t copies, std::function<void()> prepare,
                          std::function<void()> commit) {
  constexpr std::int64_t quick_to_prepare = 200;
  if (copies <= quick_to_prepare) {
    return call.attempt([&] {
      prepare();
      commit();
    });
  }
  std::function<void()> proceed = [call, alive = std::weak_ptr(alive_), next = std::move(commit)] {
    if (!alive.expired()) call.attempt(next);
  };
  const bool taken = worker_(
      [this, call, work = std::move(prepare), then = std::move(proceed)](const std::stop_token&) mutable {
        call.attempt([&] {
          // What the two share may hold a claim on the queue, so this thread must not be its last owner.
          std::exchange(work, nullptr)();
          executor_.post(std::exchange(then, nullptr));
        });
      });
  if (!taken) call.fail(wire::Fault::unavailable, "too many large jobs are being changed; try again");
}

}  // namespace blomers::service
