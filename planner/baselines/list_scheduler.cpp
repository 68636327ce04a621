#include "planner/baselines/list_scheduler.hpp"

namespace blomers::planner::baselines {

Draft::Draft(const Instance& instance, const model::Request& request)
    : instance_(instance),
      builder_(instance),
      effort_([&request](std::int64_t /*spent*/) { return request.stopped(); }),
      keys_(instance.task_count()) {}

void Draft::begin(Key key) {
  key_ = std::move(key);
  builder_.clear();
  line_.clear();
  admit_ready();
}

void Draft::admit_ready() {
  joined_.clear();
  for (Index task = builder_.take_ready(); task != none; task = builder_.take_ready()) {
    keys_[task] = key_(task);
    line_.emplace(keys_[task], task);
    joined_.push_back(task);
  }
}

const std::vector<Index>& Draft::place(Index task, const Slot& slot) {
  line_.erase({keys_[task], task});
  builder_.place(task, slot);
  admit_ready();
  return joined_;
}

const model::Plan& Draft::finish() {
  if (!line_.empty()) builder_.hurry();
  while (!line_.empty()) place(first(), builder_.best(first(), {.breadth = 8}));
  return builder_.plan();
}

}  // namespace blomers::planner::baselines
