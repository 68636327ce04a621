#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

ListScheduler::ListScheduler(const Instance& instance, const model::Request& request)
    : instance_(instance),
      builder_(instance),
      budget_([&request](std::int64_t /*spent*/) { return request.stopped(); }),
      keys_(instance.task_count()) {}

void ListScheduler::begin(Key key) {
  key_ = std::move(key);
  builder_.clear();
  queue_.clear();
  admit_ready();
}

void ListScheduler::admit_ready() {
  joined_.clear();
  for (Index task = builder_.take_ready(); task != none; task = builder_.take_ready()) {
    keys_[task] = key_(task);
    queue_.emplace(keys_[task], task);
    joined_.push_back(task);
  }
}

const std::vector<Index>& ListScheduler::place(Index task, const Slot& slot) {
  queue_.erase({keys_[task], task});
  builder_.place(task, slot);
  admit_ready();
  return joined_;
}

const model::Plan& ListScheduler::finish() {
  if (!queue_.empty()) builder_.use_fast_mode();
  while (!queue_.empty()) place(first(), builder_.best(first(), {.breadth = 8}));
  return builder_.plan();
}

}  // namespace blomers::planner::baselines
