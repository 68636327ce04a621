#include "scheduler/usage/accounting.hpp"

#include <algorithm>
#include <utility>

#include "planner/model/gpus.hpp"
#include "scheduler/prediction/estimates/memory_use.hpp"
#include "scheduler/usage/periods.hpp"

namespace blomers::service {
namespace {

constexpr Seconds energy_period{5};
constexpr Seconds hours_kept = std::chrono::days{35};
/// A dispatcher may report any time, but an attempt cannot have run much longer than it has been open.
constexpr Seconds clock_tolerance{60};

/// What a task holds on one node for `seconds`. `task` is null if its job has gone.
db::Usage held_for(double seconds, int cores, const model::Task* task) {
  db::Usage usage{.seconds = seconds, .core_seconds = seconds * cores};
  if (task == nullptr) return usage;
  usage.gpu_seconds = seconds * model::gpu_count(*task);
  usage.asked_memory = seconds * static_cast<double>(task->memory.count);
  usage.asked_memory_known = seconds;
  return usage;
}

/// `first` is of the first node, which alone is measured.
std::vector<db::UsageRow> rows_on(const std::vector<std::string>& nodes, const std::string& user,
                                  Timestamp start, Seconds span, const db::Usage& first,
                                  const db::Usage& others) {
  std::vector<db::UsageRow> rows;
  for (const std::string& node : nodes) {
    const std::vector<db::UsageRow> hours =
        split_by_hour({start, user, node, rows.empty() ? first : others}, span);
    rows.insert(rows.end(), hours.begin(), hours.end());
  }
  return rows;
}

std::vector<db::UsageRow> reservation_rows(const queue::QueuedJob& job, const std::string& copy,
                                           const queue::Run& run, Timestamp now, bool ended) {
  const Seconds span = std::max(Seconds{0}, std::min(run.end, now) - run.start);
  const db::Usage held = held_for(span.count(), run.cores, job.task(copy));
  db::Usage first = held;
  first.attempts = ended ? 1 : 0;
  return rows_on(run.nodes, job.job().user, run.start, span, first, held);
}

}  // namespace

Accounting::Accounting(wire::Executor& executor, db::Database& database, PersistentQueue& jobs,
                       Planning& planning, nodes::LivePool& pool, TaskExecution& execution)
    : clock_(executor),
      store_(database),
      jobs_(jobs),
      attempts_(execution.attempts()),
      energy_(executor, pool, attempts_),
      energy_timer_(executor.make_timer([this] {
        energy_.sample();
        if (!attempts_.all().empty()) energy_timer_->start(energy_period);
      })) {
  execution.observe_ends(std::bind_front(&Accounting::record_attempt, this));
  jobs.observe_reservations(
      [this](const queue::QueuedJob& job, const std::string& copy, const queue::Run& run) {
        record(reservation_rows(job, copy, run, clock_.utc(), true));
      });
  planning.observe([this] {
    if (!attempts_.all().empty() && !energy_timer_->pending()) energy_timer_->start(energy_period);
  });
}

std::vector<db::UsageRow> Accounting::rows_of(const Attempt& attempt, const orders::Status& status,
                                              EnergyMeter::Energy energy) const {
  if (!attempt.started && !status.real) return {};
  const Seconds age = std::max(Seconds{0}, clock_.monotonic() - attempt.opened);
  const Seconds most = age + clock_tolerance;
  const Seconds paused = std::clamp(status.paused, Seconds{0}, most);
  const Seconds real =
      std::clamp(status.ended() ? status.real.value_or(age - paused) : age - paused, Seconds{0}, most);
  const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
  const db::Usage held =
      held_for(real.count(), attempt.cores, job != nullptr ? job->task(attempt.task) : nullptr);

  db::Usage first = held;
  first.attempts = status.ended() ? 1 : 0;
  first.failed = status.ended() && !status.succeeded() && status.outcome != orders::Outcome::stopped ? 1 : 0;
  if (status.cpu || attempt.latest.cpu) {
    first.cpu_seconds = attempt.cpu_counted.count();
    first.cpu_measured = held.core_seconds;
  }
  if (const std::optional<Bytes> memory = status.memory ? status.memory : attempt.latest.memory) {
    first.peak_memory = held.seconds * static_cast<double>(memory->count);
    first.memory_measured = held.seconds;
  }
  first.joules = energy.joules;
  first.energy_measured = energy.measured.count();
  // A node's clock may be wrong, but a batch system may have started it long after it was ordered.
  const Timestamp latest_start = std::max(attempt.given, attempt.given + age - real - paused);
  return rows_on(attempt.nodes, attempt.user,
                 std::clamp(status.started.value_or(attempt.given), attempt.given, latest_start),
                 real + paused, first, held);
}

void Accounting::record_attempt(const Attempt& attempt, const orders::Status& status) {
  record(rows_of(attempt, status, energy_.finish(attempt)));
  const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
  const model::Task* task = job != nullptr ? job->task(attempt.task) : nullptr;
  if (task != nullptr && task->memory.count > 0 && status.memory &&
      prediction::exceeds_request(task->memory, *status.memory))
    jobs_.note_memory_overrun(attempt.job, {task->name, task->memory, *status.memory});
}

void Accounting::record(std::vector<db::UsageRow> rows) {
  if (rows.empty()) return;
  jobs_.write_behind([this, rows = std::move(rows)] {
    for (const db::UsageRow& row : rows) store_.add(row);
  });
}

std::vector<db::UsageRow> Accounting::usage(const db::UsageQuery& query) const {
  std::vector<db::UsageRow> rows = store_.sums(query);
  const auto add_those_asked_for = [&](const std::vector<db::UsageRow>& running) {
    for (const db::UsageRow& row : running) {
      if (row.hour >= query.from && row.hour < query.until && query.user.value_or(row.user) == row.user &&
          query.node.value_or(row.node) == row.node)
        rows.push_back(row);
    }
  };
  for (const auto& [id, attempt] : attempts_.all())
    add_those_asked_for(rows_of(attempt, attempt.latest, energy_.so_far(id)));
  for (const queue::QueuedJob* job : jobs_.queue().running_jobs()) {
    for (const auto& [copy, run] : job->runs()) {
      if (job->task(copy)->command.empty())
        add_those_asked_for(reservation_rows(*job, copy, run, clock_.utc(), false));
    }
  }
  return rows;
}

void Accounting::compact() {
  const Timestamp until = clock_.utc() - hours_kept;
  jobs_.write_behind(
      [this, from = std::exchange(compacted_, until), until] { store_.merge_hours(from, until); });
}

}  // namespace blomers::service
