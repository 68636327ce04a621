#include "scheduler/execution/job_growth.hpp"

#include <fmt/core.h>

#include <set>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/task_count.hpp"
#include "scheduler/queue/state/jobs/growth.hpp"

namespace blomers::service {
namespace {

/// Refuses a definition that drops or changes a task that has been tried, other than `source`.
void require_same_past(const queue::QueuedJob& job, const model::Job& grown, const std::string& source) {
  std::set<std::string_view> tried;
  for (std::size_t position = 0; position < job.job().tasks.size(); ++position) {
    if (job.copies_waiting(position) < job.definition().facts(position).copies)
      tried.insert(job.job().tasks[position].name);
  }
  for (const auto& [copy, retries] : job.retry_states()) tried.insert(model::base_name(copy));
  tried.erase(source);
  for (const model::Task& task : grown.tasks) {
    if (!tried.contains(task.name)) continue;
    model::Task earlier = *job.task(task.name);
    earlier.after = task.after;  // one that was cancelled may have waited for those that are replaced
    if (task == earlier) tried.erase(task.name);
  }
  if (!tried.empty())
    throw InputError(
        fmt::format("the task {} has been tried, and cannot be replaced", in_quotes(*tried.begin())));
}

}  // namespace

JobGrowth::JobGrowth(wire::Executor& executor, PersistentQueue& jobs, Attempts& attempts,
                     Dispatchers& dispatchers)
    : executor_(executor),
      jobs_(jobs),
      attempts_(attempts),
      dispatchers_(dispatchers),
      worker_(executor.make_worker(2)) {}

void JobGrowth::grow(Request request) {
  constexpr std::size_t most_waiting = 1000;
  if (requests_.size() >= most_waiting)
    return request.answer(Verdict::refused, "too many requests to add tasks are waiting");
  requests_.push_back(std::move(request));
  start_next();
}

Attempt* JobGrowth::attempt_of_first() {
  Attempt* attempt = attempts_.find_open(requests_.front().user, requests_.front().attempt);
  if (attempt == nullptr || !attempt->stop_reason.empty() || jobs_.queue().find(attempt->job) == nullptr) {
    answer_first(Verdict::over);
    return nullptr;
  }
  if (!attempt->started && !attempt->agent_has_entry) return attempt;
  answer_first(Verdict::started);
  return nullptr;
}

void JobGrowth::answer_first(Verdict verdict, const std::string& message) {
  auto answer = std::move(requests_.front().answer);
  requests_.pop_front();
  jobs_.when_saved([answer = std::move(answer), verdict, message] { answer(verdict, message); });
}

/// One at a time, since each starts from the definition that the last one left.
void JobGrowth::start_next() {
  while (!busy_ && !requests_.empty()) {
    const Attempt* attempt = attempt_of_first();
    if (attempt == nullptr) continue;
    const queue::QueuedJob& job = *jobs_.queue().find(attempt->job);
    busy_ = worker_([this, revision = job.revision(), earlier = job.job(), source = attempt->task,
                     text = requests_.front().text,
                     replaces = requests_.front().replaces](const std::stop_token&) {
      const auto draft = std::make_shared<Draft>(Draft{revision});
      try {
        const queue::Growth growth{formats::job_from_json(parse_json(text)), replaces};
        model::Job grown = queue::grown_job(earlier, std::string(model::base_name(source)), growth);
        // Reading it back checks the names, the order and the limits, and shows that it can be restored.
        formats::job_from_json(formats::job_to_json(grown));
        draft->job = std::move(grown);
        draft->message =
            "its files were read, and gave " + counted(model::task_count(growth.part) - 1, "task");
      } catch (const InputError& error) {
        draft->message = error.cause();
      }
      executor_.post([this, draft] { apply(std::move(*draft)); });
    });
    if (!busy_) answer_first(Verdict::refused, "the scheduler is too busy");
  }
}

void JobGrowth::apply(Draft draft) {
  constexpr std::size_t longest_warnings = 900;
  busy_ = false;
  const Attempt* attempt = attempt_of_first();
  if (attempt == nullptr || jobs_.queue().find(attempt->job)->revision() != draft.revision)
    return start_next();
  try {
    if (!draft.job) throw InputError(draft.message);
    const queue::QueuedJob& job = *jobs_.queue().find(attempt->job);
    require_same_past(job, *draft.job, attempt->task);
    const std::int64_t unfinished = model::task_count(*draft.job) - job.done() - job.failed() - job.skipped();
    std::ignore = jobs_.limits().admit({attempt->user, wire::Role::submitter}, {{&*draft.job, unfinished}},
                                       jobs_.queue());
    jobs_.redefine(attempt->job, *std::move(draft.job));
    if (const std::string& warnings = requests_.front().warnings; !warnings.empty())
      draft.message.append("; ").append(utf8_prefix(warnings, longest_warnings));
    attempts_.take_dispatcher_report(
        requests_.front().user, attempt->holder, requests_.front().attempt,
        {.outcome = orders::Outcome::exited, .exit = 0, .message = draft.message});
    dispatchers_.dispatch_soon();
    answer_first(Verdict::grown, draft.message);
  } catch (const Error& error) {
    answer_first(Verdict::refused, error.what());
  }
  start_next();
}

}  // namespace blomers::service
