#include "scheduler/queue/queued_job.hpp"

#include <algorithm>

namespace blomers::queue {

QueuedJob::QueuedJob(JobId id, model::Job job, Timestamp submitted) : id_(id), submitted_(submitted) {
  const auto definition = std::make_shared<Definition>(Definition{std::move(job)});
  for (const model::Task& task : definition->job.tasks) {
    definition->positions[task.name] = copies_left_.size();
    definition->task_count += copies_left_.emplace_back(model::copy_count(task));
  }
  definition_ = definition;
}

const model::Task* QueuedJob::task(std::string_view copy) const {
  const auto found = definition_->positions.find(model::base_name(copy));
  return found != definition_->positions.end() ? &job().tasks[found->second] : nullptr;
}

bool QueuedJob::ready(const std::string& copy) const {
  const model::Task* wanted = task(copy);
  if (wanted == nullptr || runs_.contains(copy)) return false;
  return std::ranges::all_of(wanted->after, [&](const model::Dependency& before) {
    return copies_left_[definition_->positions.at(before.task)] == 0;
  });
}

void QueuedJob::record(const std::string& copy, Run run) {
  const std::size_t position = definition_->positions.at(model::base_name(copy));
  Run& kept = runs_[copy];
  if (run.state == Run::State::done && kept.state != Run::State::done) {
    --copies_left_[position];
    ++done_;
  }
  kept = std::move(run);
}

Seconds QueuedJob::core_time(Timestamp now) const {
  Seconds total{0};
  for (const auto& [copy, run] : runs_) {
    total += std::max(Seconds{0}, std::min(run.end, now) - run.start) * run.cores *
             static_cast<double>(run.nodes.size());
  }
  return total;
}

}  // namespace blomers::queue
