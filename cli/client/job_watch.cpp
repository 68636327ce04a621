#include "cli/client/job_watch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/expected_end.hpp"
#include "planner/explain/explanation.hpp"
#include "protocol/orders/advice.hpp"

namespace blomers::cli {
namespace {

bool has_ended(const Json& job) {
  return job.contains("ended");
}

bool has_succeeded(const Json& job) {
  return job.at("state") == "done";
}

int sum_over(const Json& jobs, const char* count) {
  int sum = 0;
  for (const Json& job : jobs) sum += job.value(count, 0);
  return sum;
}

std::string counts_of(const Json& jobs) {
  std::string text = fmt::format("{} of {} tasks done", sum_over(jobs, "done"), sum_over(jobs, "tasks"));
  for (const char* count : {"running", "failed", "skipped", "unplaced", "stuck"}) {
    if (const int sum = sum_over(jobs, count); sum > 0) text += fmt::format(", {} {}", sum, count);
  }
  return text;
}

std::optional<explain::ExpectedEnd> last_end_of(const Json& jobs) {
  std::optional<explain::ExpectedEnd> last;
  for (const Json& job : jobs) {
    if (has_ended(job)) continue;
    const std::optional<explain::ExpectedEnd> end = explain::expected_end_in(job);
    if (!end) return std::nullopt;
    last = explain::later_of(last.value_or(*end), *end);
  }
  return last;
}

/// Whether the obstacle may go away by itself, as when a node is down, or is large enough but busy.
bool is_temporary(const explain::Finding& finding) {
  const auto number = [&](const char* name) {
    return finding.numbers.contains(name) ? finding.numbers.at(name) : 0;
  };
  return finding.kind == "unavailable" || finding.kind == "no_nodes" || finding.kind == "no_room" ||
         (number("needed") > 0 && number("total") >= number("needed"));
}

/// The job's name, if that needs no shell quoting and means this job; otherwise its ID.
std::string job_argument(SchedulerConnection& connection, const Json& job) {
  std::string name = job.at("name");
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  const dispatch::PrivateScheduler* own = connection.private_scheduler();
  try {
    if (std::ranges::all_of(name, is_plain) && !name.starts_with('-') &&
        (own == nullptr || own->has_latest(name)) && connection.job(name).at("id") == job.at("id"))
      return name;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The ID serves whatever went wrong with the name.
  }
  return connection.id_argument(job.at("id"));
}

/// Writes a line that stays, over any line of progress.
void print_notice(const std::string& text) {
  fmt::print(stderr, "{}blomers: {}\n", ::isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", text);
}

constexpr std::string_view lost_jobs =
    "the scheduler no longer has these jobs, as after a restore from an earlier backup; submit them again, "
    "but some of their tasks may have run";

/// A scheduler that is restored from a backup may give a job's ID to another.
void notice_restore(const Json& before, const Json& jobs) {
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Json& job = jobs[i];
    const bool is_known = i < before.size();
    if (is_known && member(before[i], "submitted") != member(job, "submitted"))
      throw Error(std::string(lost_jobs));
    if (job.contains("restored") && (!is_known || member(before[i], "restored") != job["restored"])) {
      print_notice(fmt::format("the job {} {}", in_quotes(job.value("name", "")),
                               orders::restore_warning(from_unix_seconds(job.value("restored", 0.0)))));
    }
  }
}

/// One who waits for a task to start usually need not wait long.
Seconds poll_period(bool awaits_start, Instant begun) {
  return Seconds{awaits_start && system_clock().monotonic() - begun < Seconds{2} ? 0.02 : 0.25};
}

}  // namespace

BlockedSignals::BlockedSignals() {
  ::sigemptyset(&signals_);
  ::sigaddset(&signals_, SIGINT);
  ::sigaddset(&signals_, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool BlockedSignals::take() const {
  const timespec at_once{};
  return ::sigtimedwait(&signals_, nullptr, &at_once) > 0;
}

ExitStatus JobWatch::follow(const std::vector<std::int64_t>& ids, std::optional<Seconds> limit) {
  Json jobs;
  for (Seconds timeout{0};; timeout = poll_period(stop_when_ != nullptr, begun_)) {
    if (stop_when_ && !cancelled_ && stop_when_()) return ExitStatus::done;
    if (Json news = poll(ids, timeout); !news.is_null()) {
      notice_restore(jobs, news.at("jobs"));
      jobs = std::move(news.at("jobs"));
      const bool over = news.at("over") == true;
      if (!over) review_unfinished(jobs);
      if (on_first_check_) std::exchange(on_first_check_, nullptr)(jobs, stuck_);
      if (over) break;
    }
    if (dispatcher_ == nullptr && !unreachable_ && connection_.depends_on_us())
      throw Error("the command that ran these jobs has exited; \"blomers wait JOB\" resumes them");
    if (limit && system_clock().monotonic() - begun_ >= *limit) {
      print_notice("still not ended after " + format_duration(*limit));
      session_.print_if_json({{"jobs", jobs}});
      return ExitStatus::failed;
    }
    if (!signals_.take()) continue;
    if (dispatcher_ == nullptr || cancelled_ || unreachable_) {
      print_notice("no longer waiting");
      return ExitStatus::failed;
    }
    print_notice("cancelling; interrupt again to exit at once");
    for (const Json& job : jobs) cancel(job);
  }
  if (dispatcher_ != nullptr) dispatcher_->finish();
  return conclude(jobs);
}

void JobWatch::review_unfinished(const Json& jobs) {
  if (!stop_when_) show_progress(jobs);
  if (dispatcher_ != nullptr) give_up_on_stuck(jobs);
}

/// The result of jobs.wait; null while the scheduler is away.
Json JobWatch::poll(const std::vector<std::int64_t>& ids, Seconds timeout) {
  try {
    Json answer = connection_.call("jobs.wait", {{"jobs", ids}, {"timeout", timeout.count()}});
    if (std::exchange(unreachable_, false)) print_notice("the scheduler is back");
    return answer;
  } catch (const wire::RpcError& error) {
    if (error.fault() == wire::Fault::not_found && unreachable_) throw Error(std::string(lost_jobs));
    if (error.fault() != wire::Fault::unavailable) throw;
    if (!std::exchange(unreachable_, true))
      print_notice(std::string(error.what()) + "; running tasks continue while we wait for the scheduler");
    std::this_thread::sleep_for(timeout);
    return nullptr;
  }
}

void JobWatch::show_progress(const Json& jobs) {
  std::string line = counts_of(jobs);
  if (std::ranges::any_of(jobs, [](const Json& job) { return job.at("state") == "held"; })) line += "; held";
  if (std::ranges::any_of(jobs, [](const Json& job) { return !job.value("attended", true); }))
    line += "; nothing starts until its owner runs \"blomers dispatch\"";
  const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  const Instant now = system_clock().monotonic();
  const std::optional<explain::ExpectedEnd> end = last_end_of(jobs);
  // A log gets the first estimate at once, and a line now and then.
  const bool first_estimate = end && end->is_estimated() && !std::exchange(estimate_shown_, true);
  if (!on_terminal && !first_estimate && (now < next_line_ || last_counts_ == line)) return;
  last_counts_ = line;
  next_line_ = now + Seconds{10};
  if (end) {
    first_expected_end_ = first_expected_end_.value_or(unix_seconds(end->expected));
    line += (end->is_estimated() ? "; " : "; it ") + explain::describe(*end, system_clock().utc());
  }
  // Wrapping is turned off, or a long line could not be written over.
  on_terminal ? fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", line) : print_notice(line);
}

void JobWatch::give_up_on_stuck(const Json& jobs) {
  for (const Json& job : jobs) {
    if (connection_.private_scheduler() != nullptr && !job.value("attended", true)) {
      connection_.call("jobs.cancel", {{"job", job.at("id")}});
      throw InputError(fmt::format("the job {} is for the user {}, and you may run only your own",
                                   in_quotes(job.value("name", "")), in_quotes(job.value("user", ""))));
    }
    const int left =
        job.value("tasks", 0) - job.value("done", 0) - job.value("failed", 0) - job.value("skipped", 0);
    if (has_ended(job) || job.value("unplaced", 0) < std::max(left, 1) || job.value("running", 0) > 0)
      continue;
    const auto explanation =
        explain::explanation_from_json(connection_.call("jobs.explain", {{"job", job.at("id")}}));
    if (explanation.state != "unplaced") continue;
    const std::string text(trim(explain::to_text(explanation)));
    if (std::exchange(last_explanation_, text) != text) print_notice(text);
    if (connection_.private_scheduler() == nullptr && std::ranges::any_of(explanation.findings, is_temporary))
      continue;
    stuck_ = true;
    connection_.call("jobs.cancel", {{"job", job.at("id")}});
  }
}

void JobWatch::cancel(const Json& job) {
  cancelled_ = true;
  try {
    if (!has_ended(job)) connection_.call("jobs.cancel", {{"job", job.at("id")}});
  } catch (const InputError& error) {
    print_notice(error.what());  // it has ended meanwhile
  }
}

std::string JobWatch::advice_for(const Json& job) {
  const std::string argument = job_argument(connection_, job);
  if (job.at("state") == "unreadable")
    return fmt::format(R"(is set aside; "blomers explain {}" says why)", argument);
  return fmt::format(R"({0}; "blomers logs {1}" shows its output, and "blomers retry {1}" resumes it)",
                     job.at("state") == "failed" ? "failed" : "was cancelled", argument);
}

ExitStatus JobWatch::conclude(const Json& jobs) {
  Json result{{"jobs", jobs}};
  if (first_expected_end_) result["first_expected_end"] = *first_expected_end_;
  session_.print_if_json(result);
  const bool failed = !std::ranges::all_of(jobs, has_succeeded);
  print_notice(fmt::format("{}, after {}{}", counts_of(jobs),
                           format_duration(system_clock().monotonic() - begun_),
                           !failed && sum_over(jobs, "failed") > 0 ? "; each failure was allowed for" : ""));
  for (const Json& job : jobs) {
    for (const Json& overrun : member(job, "memory_overruns")) {
      print_notice(fmt::format("warning: the task {} {}; {}", in_quotes(overrun.value("task", "")),
                               printable(overrun.value("text", "")), printable(overrun.value("remedy", ""))));
    }
    if (stuck_ || has_succeeded(job)) continue;
    print_notice(fmt::format("the job {} {}", in_quotes(job.value("name", "")), advice_for(job)));
  }
  if (stuck_) return ExitStatus::incomplete_plan;
  return failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace blomers::cli
