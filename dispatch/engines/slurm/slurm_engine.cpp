#include "dispatch/engines/slurm/slurm_engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

std::string batch_name(const Order& order) {
  return fmt::format("blomers-{}-{}", order.folder, order.attempt);
}

std::vector<std::string> sbatch_line(const Order& order) {
  std::vector<std::string> words{"sbatch",
                                 "--job-name=" + batch_name(order),
                                 "--no-requeue",
                                 "--chdir=/",
                                 "--output=/dev/null",
                                 fmt::format("--nodelist={}", fmt::join(order.nodes, ",")),
                                 fmt::format("--nodes={}", order.nodes.size()),
                                 fmt::format("--cpus-per-task={}", order.cores)};
  const model::Execution& rules = order.execution;
  const Bytes memory = std::max(order.memory, rules.memory_limit.value_or(Bytes{}));
  if (memory.count > 0) words.push_back(fmt::format("--mem={}M", (memory.count >> 20) + 1));
  // Slurm counts in minutes, and must leave the supervisor time to act first.
  if (rules.time_limit)
    words.push_back(
        fmt::format("--time={:.0f}", std::ceil((*rules.time_limit + rules.grace).count() / 60) + 1));
  return words;
}

std::string first_line(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  return std::getline(file, line) && !file.eof() ? line : "";
}

/// For an attempt that began and left no outcome. Nothing while Slurm still has it.
std::optional<Outcome> outcome_of(std::string_view state) {
  if (state == "OUT_OF_MEMORY") return Outcome::memory_limit;
  if (state == "TIMEOUT" || state == "DEADLINE") return Outcome::time_limit;
  if (state == "NODE_FAIL" || state == "BOOT_FAIL" || state == "PREEMPTED") return Outcome::lost;
  if (state == "CANCELLED") return Outcome::error;
  if (state.empty() || state == "COMPLETED" || state == "FAILED") return Outcome::unknown;
  return std::nullopt;
}

}  // namespace

SlurmEngine::SlurmEngine(wire::EventLoop& loop, Spool spool)
    : loop_(loop),
      spool_(std::move(spool)),
      submit_(loop, [this] { submit_waiting(); }),
      read_(loop, [this] { read_records(); }),
      poll_(loop, [this] { poll_queue(); }) {}

void SlurmEngine::start(const Order& order, Listener listener) {
  if (order.stop) spool_.ask_to_stop(order.stem());
  if (attempts_.empty()) {
    read_.repeat(Seconds{0.1});
    poll_.repeat(Seconds{5});
  }
  attempts_.insert({batch_name(order),
                    {order, std::move(listener), spool_.stem_path(order), system_clock().utc() - order.age}});
  if (order.repeated) return;  // the next squeue will tell whether Slurm has it
  unsubmitted_.push_back(batch_name(order));
  submit_.start(Seconds{0});
}

void SlurmEngine::stop(const Order& order) {
  const auto found = attempts_.find(batch_name(order));
  if (found == attempts_.end()) return;
  found->second.order.stop = true;
  spool_.ask_to_stop(order.stem());
}

void SlurmEngine::run_tool(std::vector<std::string> arguments, const std::string& input,
                           const Finished& finished) {
  const auto tool = tools_.emplace(tools_.end());
  const auto output = std::make_shared<std::string>();
  const auto exited = [this, tool, output, finished](int status, const std::string& errors) {
    tools_.erase(tool);
    finished(status, *output, errors);
    submit_.start(Seconds{0});
  };
  try {
    tool->emplace(loop_, Spawn{std::move(arguments)},
                  Child::Events{[output](std::string_view line) { output->append(line) += '\n'; }, exited});
    (*tool)->send_last(input);
  } catch (const Error& failure) {
    tools_.erase(tool);
    finished(127, "", failure.what());
  }
}

void SlurmEngine::submit_waiting() {
  constexpr std::size_t most_at_once = 8;
  for (; !unsubmitted_.empty() && tools_.size() < most_at_once; unsubmitted_.pop_front()) {
    const auto found = attempts_.find(unsubmitted_.front());
    if (found == attempts_.end() || found->second.submitting) continue;
    const Order& order = found->second.order;
    found->second.submitting = true;
    run_tool(sbatch_line(order), batch_script(order, spool_),
             [this, name = found->first](int status, const std::string&, const std::string& errors) {
               if (!attempts_.contains(name)) return;
               attempts_.at(name).submitting = false;
               attempts_.at(name).order.repeated = false;
               if (status != 0) finish(name, {.outcome = Outcome::error, .message = errors});
             });
  }
}

void SlurmEngine::read_records() {
  for (auto next = attempts_.begin(); next != attempts_.end();) {
    auto& [name, attempt] = *next++;
    if (const auto status = orders::parse_status_line(first_line(attempt.path + ".end"))) {
      finish(name, *status);
    } else if (attempt.order.stop && ::access((attempt.path + ".claim").c_str(), F_OK) != 0) {
      finish(name, attempt.node_down ? Status{.outcome = Outcome::unreachable,
                                              .message = "Slurm has it down, drained or reserved"}
                                     : Status{Outcome::stopped});
    } else if (const std::string line = first_line(attempt.path + ".status"); line != attempt.last_line) {
      attempt.last_line = line;
      if (const auto progress = orders::parse_status_line(line)) attempt.listener(*progress);
    }
  }
  if (!attempts_.empty()) return;
  read_.cancel();
  poll_.cancel();
}

void SlurmEngine::poll_queue() {
  if (std::exchange(polling_, true)) return;
  run_tool({"squeue", "--me", "--noheader", "--states=all", "--format=%j %T %r"}, "",
           [this](int status, const std::string& output, const std::string&) {
             polling_ = false;
             if (status != 0) return;  // a silent controller says nothing about its jobs
             std::map<std::string, std::string> states;
             for (const std::string_view line : split(output, "\n")) {
               const std::vector<std::string_view> words = split(line);
               const auto attempt =
                   words.size() < 3 ? attempts_.end() : attempts_.find(std::string(words[0]));
               if (attempt == attempts_.end()) continue;
               const auto [entry, added] = states.emplace(words[0], words[1]);
               if (!outcome_of(words[1])) entry->second = words[1];
               if (words[1] != "PENDING" || !words[2].starts_with("ReqNodeNotAvail")) continue;
               attempt->second.node_down = true;
               stop(attempt->second.order);
             }
             for (auto next = attempts_.begin(); next != attempts_.end();) {
               const std::string name = next++->first;
               reconcile(name, states[name]);
             }
           });
}

void SlurmEngine::reconcile(const std::string& name, const std::string& state) {
  // A network file system may hide a new record for a minute.
  constexpr int absences_to_doubt = 13;
  Attempt& attempt = attempts_.at(name);
  const std::optional<Outcome> outcome = outcome_of(state);
  attempt.absences = outcome && !attempt.submitting ? attempt.absences + 1 : 0;
  if (attempt.absences == 0) return;
  const bool claimed = ::access((attempt.path + ".claim").c_str(), F_OK) == 0;
  if (!claimed && (state.empty() || attempt.absences > 1) && may_have_lost_record(attempt)) {
    finish(name, {.outcome = Outcome::unknown, .message = "its record was deleted from the spool"});
  } else if (state.empty() && !claimed) {
    unsubmitted_.push_back(name);  // safe even if Slurm finds the first again: only one can claim the record
  } else if (attempt.absences >= (outcome == Outcome::unknown ? absences_to_doubt : 2)) {
    finish(name, {.outcome = *outcome,
                  .message = state.empty() ? "Slurm has forgotten it"
                                           : "Slurm says " + state + ", and it left no record in the spool"});
  }
}

bool SlurmEngine::may_have_lost_record(const Attempt& attempt) const {
  return attempt.order.started || ::access(spool_.journal_path(attempt.order.folder).c_str(), F_OK) != 0 ||
         spool_.lost_records_since(attempt.order.folder, attempt.given);
}

void SlurmEngine::finish(const std::string& name, const Status& status) {
  const auto entry = attempts_.extract(name);
  if (entry.mapped().order.stop && !status.started)
    run_tool({"scancel", "--name=" + entry.key()}, "", [](int, const std::string&, const std::string&) {});
  entry.mapped().listener(status);
}

}  // namespace blomers::dispatch
