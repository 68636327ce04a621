#include "dispatch/engines/slurm/slurm_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "dispatch/engines/slurm/batch_request.hpp"
#include "dispatch/supervisor/records/attempt_files.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds step_period{0.25};
constexpr std::size_t most_commands = 8;

// squeue runs more often just after a submission or an end.
constexpr Seconds urgent_queue_period{1};
constexpr Seconds queue_period{5};
// How old our picture of the cluster may be, when we submit and while a job is pending.
constexpr Seconds cluster_period{60};
constexpr Seconds outage_period{15};
constexpr Seconds pause_after_failure{10};

/// For Slurm to confirm a recorded end.
constexpr Seconds longest_wait{65};

Instant monotonic_now() {
  return system_clock().monotonic();
}

/// The status with Slurm's verdict, if it has one, in place of its outcome.
Status overruled(Status status, const Order& order, const BatchJob* job) {
  const std::optional<Status> verdict = job != nullptr ? job->verdict() : std::nullopt;
  if (!verdict || status.outcome == Outcome::memory_limit) return status;
  const bool by_us = order.stop && verdict->outcome == Outcome::error;
  status.outcome = by_us ? Outcome::stopped : verdict->outcome;
  status.message = by_us ? "" : verdict->message;
  return status;
}

Status never_starts(const BatchJob& job) {
  return {.outcome = Outcome::error,
          .message = fmt::format("Slurm can never start it in the partition {}, with a time limit of {}: {}",
                                 job.partition, job.time_limit, job.reason)};
}

}  // namespace

SlurmEngine::SlurmEngine(wire::EventLoop& loop, Spool spool, SlurmOptions options)
    : spool_(std::move(spool)),
      options_(std::move(options)),
      commands_(loop),
      step_(loop, [this] { step(); }) {}

void SlurmEngine::start(const Order& order, Listener listener) {
  attempts_.insert({{order.attempt, order.folder},
                    {{order, std::move(listener)},
                     order.repeated || order.started ? Phase::inherited : Phase::unsubmitted,
                     {.outcome = Outcome::stopped, .message = "Slurm lost its job before it started"}}});
  step_.start(Seconds{0});
}

void SlurmEngine::stop(const Order& order) {
  const auto found = attempts_.find({order.attempt, order.folder});
  if (found == attempts_.end()) return;
  found->second.order.stop = true;
  step_.start(Seconds{0});
}

/// Listeners hear of ends only from here, when nothing refers to the attempt any more.
void SlurmEngine::step() {
  const Instant now = monotonic_now();
  std::vector<Attempt> finished;
  bool watching = false;
  bool urgent = false;
  for (auto entry = attempts_.begin(); entry != attempts_.end();) {
    Attempt& attempt = entry->second;
    advance(attempt, now);
    if (attempt.phase == Phase::finished) {
      finished.push_back(std::move(attempt));
      entry = attempts_.erase(entry);
      continue;
    }
    const bool is_young = now < attempt.changed + queue_period;
    watching |= attempt.is_followed();
    urgent |= is_young && (attempt.phase == Phase::inherited || !attempt.ran || attempt.latest.ended());
    ++entry;
  }
  if (watching && now >= queue_query_.asked + (urgent ? urgent_queue_period : queue_period)) read_queue();
  if (!attempts_.empty()) step_.start(step_period);
  for (const Attempt& attempt : finished) attempt.listener(attempt.latest);
}

void SlurmEngine::advance(Attempt& attempt, Instant now) {
  if (attempt.is_followed() && now >= attempt.next_read) read_record(attempt, now);
  if (attempt.phase == Phase::submitting || attempt.phase == Phase::finished) return;
  if (attempt.latest.ended()) {
    if (now >= attempt.changed + longest_wait) finish(attempt, attempt.latest);
  } else if (attempt.order.stop) {
    send_stop(attempt);
  } else if (attempt.phase == Phase::unsubmitted) {
    submit(attempt, now);
  }
}

void SlurmEngine::read_record(Attempt& attempt, Instant now) {
  attempt.read_record(spool_, now);
  if (attempt.latest.ended() && !attempt.latest.started) finish(attempt, attempt.latest);
}

void SlurmEngine::send_stop(Attempt& attempt) {
  if (std::exchange(attempt.stop_sent, true)) return;
  if (!attempt.ran && withdraw(attempt, {Outcome::stopped})) return;
  attempt.if_absent = {Outcome::stopped};
  if (attempt.phase == Phase::unsubmitted) attempt.phase = Phase::submitted;
  attempt.changed = attempt.next_read = monotonic_now();
  // The file comes first, since Slurm knows nothing of the task's own signal and grace.
  const bool asked = spool_.ask_to_stop(attempt.order.stem());
  if (!asked) commands_.run({"scancel", "--name=" + batch_name(attempt.order)}, "", {});
  if (asked && !attempt.ran) cancel_if_pending(attempt.order);
}

void SlurmEngine::cancel_if_pending(const Order& order) {
  commands_.run({"scancel", "--state=PENDING", "--name=" + batch_name(order)}, "", {});
}

void SlurmEngine::submit(Attempt& attempt, Instant now) {
  if (now < paused_until_) return attempt.report_waiting("it waits to be submitted: " + pause_cause_);
  if (commands_.running() >= most_commands) return;
  if (now > cluster_query_.answered_as_of + cluster_period) return read_cluster();
  if (const std::optional<Status> obstacle = find_obstacle(attempt.order, options_, cluster_))
    return cluster_query_.answered_as_of < attempt.changed ? read_cluster() : give_up(attempt, *obstacle);

  std::vector<std::string> words = sbatch_command(attempt.order, options_, cluster_);
  if (attempt.time_min_refused)
    std::erase_if(words, [](const std::string& word) { return word.starts_with("--time-min="); });
  attempt.phase = Phase::submitting;
  commands_.run(words, batch_script(order_for_script(attempt.order, cluster_), spool_),
                [this, &attempt](const SlurmCommands::Result& result) {
                  on_submitted(attempt, result);
                  step_.start(Seconds{0});
                });
}

void SlurmEngine::on_submitted(Attempt& attempt, const SlurmCommands::Result& result) {
  attempt.phase = Phase::submitted;
  attempt.changed = monotonic_now();
  attempt.next_read = attempt.changed + shortest_read_period;
  if (result.status == 0) return;
  const SlurmFailure failure = classify_failure(result.status, result.errors);
  if (failure == SlurmFailure::try_later) {
    attempt.phase = Phase::unsubmitted;
    paused_until_ = attempt.changed + pause_after_failure;
    pause_cause_ = result.errors;
  } else if (failure == SlurmFailure::in_doubt) {
    attempt.if_absent.message = "Slurm did not get its job: " + result.errors;
  } else if (result.errors.find("time-min") != std::string::npos &&
             !std::exchange(attempt.time_min_refused, true)) {
    attempt.phase = Phase::unsubmitted;  // an account or a QOS may allow less time than the partition
  } else {
    give_up(attempt, {.outcome = Outcome::error, .message = result.errors});
  }
}

void SlurmEngine::read_cluster() {
  if (std::exchange(cluster_query_.running, true)) return;
  cluster_query_.asked = monotonic_now();
  commands_.run(describe_cluster_command(), "", [this](const SlurmCommands::Result& result) {
    cluster_query_.running = false;
    step_.start(Seconds{0});
    if (result.status != 0 && classify_failure(result.status, result.errors) != SlurmFailure::refused) {
      paused_until_ = monotonic_now() + pause_after_failure;
      pause_cause_ = result.errors;
      return;
    }
    cluster_ = parse_slurm_cluster(result.output);
    cluster_query_.answered_as_of = cluster_query_.asked;
  });
}

void SlurmEngine::read_queue() {
  if (std::exchange(queue_query_.running, true)) return;
  queue_query_.asked = monotonic_now();
  commands_.run(list_jobs_command(), "", [this](const SlurmCommands::Result& result) {
    queue_query_.running = false;
    const std::map<std::string, BatchJob> jobs = parse_batch_jobs(result.output);
    for (auto& [key, attempt] : attempts_) {
      if (!attempt.is_followed()) continue;
      // A controller that does not answer says nothing about its jobs.
      if (result.status != 0) attempt.report_waiting("it waits for Slurm to answer: " + result.errors);
      if (result.status != 0 || attempt.changed > queue_query_.asked) continue;
      const auto job = jobs.find(batch_name(attempt.order));
      reconcile(attempt, job == jobs.end() ? nullptr : &job->second);
    }
    step_.start(Seconds{0});
  });
}

void SlurmEngine::reconcile(Attempt& attempt, const BatchJob* job) {
  if (job == nullptr || job->has_ended()) return on_gone(attempt, job);
  attempt.phase = Phase::submitted;
  attempt.gone_since.reset();
  if (job->is_pending()) return on_pending(attempt, *job);
  if (job->state == "RUNNING" && !std::exchange(attempt.ran, true)) attempt.next_read = {};
}

/// Slurm gives one reason, ReqNodeNotAvail, for a node that is down and for one that is busy or reserved.
void SlurmEngine::on_pending(Attempt& attempt, const BatchJob& job) {
  if (attempt.ran) return;
  const bool is_current = cluster_query_.answered_as_of > attempt.changed;
  const bool is_young = monotonic_now() < attempt.changed + queue_period;
  const bool is_up = std::ranges::none_of(cluster_.partitions, [&](const SlurmCluster::Partition& each) {
    return each.name == job.partition && !each.up;
  });
  if (const std::optional<Status> outage = find_outage(attempt.order, cluster_); outage && is_current) {
    if (withdraw(attempt, *outage)) return;
  } else if (job.can_never_start() && (!job.has_vague_reason() || (is_current && !is_young && is_up))) {
    if (withdraw(attempt, never_starts(job))) return;
  }
  if (job.reason == "None" && is_young) return;  // it may start at once
  attempt.report_waiting("it waits in Slurm's queue" + (job.reason == "None" ? "" : ": " + job.reason));
  if (!is_current || monotonic_now() > cluster_query_.asked + outage_period) read_cluster();
}

/// Slurm is done with the job, or has none.
void SlurmEngine::on_gone(Attempt& attempt, const BatchJob* job) {
  const Instant now = monotonic_now();
  if (!attempt.latest.ended()) AttemptFiles(spool_, attempt.order).refresh();
  read_record(attempt, now);
  if (attempt.phase == Phase::finished) return;
  if (attempt.latest.ended()) return finish(attempt, overruled(attempt.latest, attempt.order, job));

  const bool inherited = std::exchange(attempt.phase, Phase::submitted) == Phase::inherited;
  if (job == nullptr) attempt.ran = attempt.may_have_run(spool_);
  if (job == nullptr && inherited && !attempt.ran && !attempt.order.stop) {
    attempt.phase = Phase::unsubmitted;  // its dispatcher ended just before sbatch
    return;
  }

  Status status = attempt.unrecorded_end(spool_);
  add_remark(status, job != nullptr ? "Slurm says " + job->state : "Slurm has forgotten its job");
  if (job == nullptr && !attempt.ran) status = attempt.if_absent;
  if (job != nullptr && job->can_never_start()) status = never_starts(*job);
  status = overruled(status, attempt.order, job);
  if (withdraw(attempt, status)) return;
  if (job == nullptr && !attempt.ran) return;  // the spool is full, or its job has just turned up

  if (!attempt.gone_since) attempt.gone_since = now;
  const bool was_killed = job != nullptr && job->state != "COMPLETED";
  if (now < *attempt.gone_since + (was_killed ? short_record_wait : longest_record_wait)) return;
  spool_.ask_to_stop(attempt.order.stem());  // a node that Slurm has lost may still be running it
  finish(attempt, status);
}

bool SlurmEngine::withdraw(Attempt& attempt, const Status& status) {
  if (!attempt.withdraw(spool_, status)) return false;
  finish(attempt, status);
  return true;
}

/// If it cannot be withdrawn now, it is followed until Slurm shows what became of it.
void SlurmEngine::give_up(Attempt& attempt, const Status& status) {
  if (withdraw(attempt, status)) return;
  attempt.if_absent = status;
  attempt.phase = Phase::submitted;
}

void SlurmEngine::finish(Attempt& attempt, const Status& status) {
  if (!status.started && attempt.phase != Phase::unsubmitted) cancel_if_pending(attempt.order);
  attempt.latest = status;
  attempt.phase = Phase::finished;
}

}  // namespace blomers::dispatch
