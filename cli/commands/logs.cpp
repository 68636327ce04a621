// blomers logs: what a job's tasks have written, and how each attempt ended.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "cli/client/background_dispatcher.hpp"
#include "cli/client/scheduler_connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/process/closed_pipe.hpp"
#include "core/text.hpp"
#include "dispatch/engines/ssh/remote_spool.hpp"
#include "planner/model/job.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/superseded.hpp"

namespace blomers::cli {
namespace {

struct LogOptions {
  std::string job;
  std::string task;
  std::string ssh_config;
  bool follow = false;
  bool list = false;
};

std::string task_of(const Json& attempt) {
  return orders::task_with_values(attempt.value("task", ""), orders::values_in(attempt, "values"));
}

std::string title_of(const Json& attempt) {
  return printable(fmt::format("{} on {}", task_of(attempt), attempt.at("nodes").at(0).get<std::string>()));
}

/// Copies what is new in attempts' logs, with a heading whenever the attempt changes.
class LogReader {
 public:
  explicit LogReader(const LogOptions& options) : options_(options) {}

  /// Gives the last attempt up to which all have ended and been shown.
  std::int64_t read(const Json& attempts, std::int64_t settled) {
    bool in_order = true;
    for (const Json& attempt : attempts) {
      if (output_is_closed()) break;
      const bool ended = attempt.at("outcome") != "running";
      const std::int64_t id = attempt.at("attempt");
      const bool superseded = attempt.value("message", "") == orders::superseded_message;
      if (!finished_.contains(id) && !superseded) read_one(attempt, ended);
      if (ended) finished_.insert(id);
      in_order &= ended;
      if (in_order) settled = id;
    }
    return settled;
  }

  bool complete() const { return complete_; }

 private:
  void read_one(const Json& attempt, bool ended) {
    if (!attempt.contains("output")) throw Error("only a job's owner may read its output");
    const std::filesystem::path output = attempt.value("output", "");
    const std::filesystem::path stem = output.parent_path() / output.stem();
    if (!std::filesystem::exists(output.parent_path()) && ended && !attempt.value("remote", false)) {
      complete_ = false;
      fmt::print(stderr, "blomers: the output of {} is not on this machine; it was kept on {}, as {}\n",
                 title_of(attempt), printable(attempt.value("host", "")), printable(output.string()));
      return;
    }
    for (const std::string step : {".pre", "", ".post"}) {
      for (const auto& [ending, stream] : {std::pair{".out", STDOUT_FILENO}, {".err", STDERR_FILENO}}) {
        const std::string path = stem.string() + step + ending;
        std::int64_t& offset = offsets_[path];
        std::error_code missing;
        if (step.empty() && attempt.value("remote", false)) {
          const dispatch::Route route{attempt.at("nodes").at(0), options_.ssh_config};
          const std::string name = stem.parent_path().filename() / (stem.filename().string() + ending);
          offset += dispatch::copy_remote_log(route, name, offset, stream, [&] { announce(attempt); });
        } else if (std::cmp_greater(std::filesystem::file_size(path, missing), offset) && !missing) {
          announce(attempt);
          offset = copy_file_from(path, offset, stream);
        }
      }
    }
    if (ended && (member(attempt, "exit") != 0 || attempt.contains("message")))
      fmt::print(stderr, "blomers: {} {}\n", title_of(attempt), printable(attempt.value("summary", "")));
  }

  void announce(const Json& attempt) {
    const std::int64_t id = attempt.at("attempt");
    if (std::exchange(last_announced_, id) != id) fmt::print(stderr, "==> {} <==\n", title_of(attempt));
  }

  const LogOptions& options_;
  std::map<std::string, std::int64_t> offsets_;
  std::set<std::int64_t> finished_;
  std::int64_t last_announced_ = 0;
  bool complete_ = true;
};

std::string attempt_table(const Json& attempts) {
  Table table({"TASK", "NODE", ">TIME", ">CPU", ">MEMORY", "OUTCOME"});
  for (const Json& attempt : attempts) {
    const auto time = [&](const char* key) {
      return attempt.contains(key) ? format_duration(Seconds{attempt.value(key, 0.0)}) : "-";
    };
    const auto memory = optional_member<std::int64_t>(attempt, "memory_bytes");
    table.add({task_of(attempt), attempt.at("nodes").at(0), time("real_seconds"), time("cpu_seconds"),
               memory ? format_bytes({*memory}) : "-", attempt.value("summary", "")});
  }
  return table.to_string();
}

/// The job, with the attempts at the wanted task alone.
Json job_with_attempts(SchedulerConnection& connection, const Json& job, const std::string& task,
                       std::int64_t after) {
  Json found = connection.job(job, after);
  std::erase_if(found.at("attempts").get_ref<Json::array_t&>(), [&](const Json& attempt) {
    const std::string name = attempt.at("task");
    return !task.empty() && name != task && model::base_name(name) != task;
  });
  return found;
}

void require_task(SchedulerConnection& connection, const Json& job, const std::string& task) {
  const Json whole = connection.call("jobs.get", {{"job", job.at("id")}});
  if (std::ranges::none_of(whole.at("definition").at("tasks"), [&](const Json& each) {
        return each.value("name", "") == model::base_name(task);
      }))
    throw InputError(
        fmt::format("the job {} has no task {}", in_quotes(job.value("name", "")), in_quotes(task)));
}

/// Output that a task sends to files of its own never reaches the spool.
void point_to_output_files(SchedulerConnection& connection, const Json& job, const std::string& wanted) {
  const Json whole = connection.call("jobs.get", {{"job", job.at("id")}});
  for (const Json& task : member(member(whole, "definition"), "tasks")) {
    const std::string name = task.value("name", "");
    if (!task.contains("stdout") || (!wanted.empty() && model::base_name(wanted) != name)) continue;
    fmt::print(stderr, "blomers: the output of {} goes to {}, from the folder {}\n", printable(name),
               in_quotes(task.value("stdout", "")), printable(whole["definition"].value("directory", ".")));
    return;
  }
}

ExitStatus show_logs(Session& session, const LogOptions& options) {
  SchedulerConnection connection = SchedulerConnection::for_job(session, options.job);
  Json job = job_with_attempts(connection, options.job, options.task, 0);
  if (!options.task.empty() && job.at("attempts").empty()) require_task(connection, job, options.task);
  if (session.print_if_json({{"attempts", job.at("attempts")}})) return ExitStatus::done;
  if (options.list) {
    fmt::print("{}", attempt_table(job.at("attempts")));
    return ExitStatus::done;
  }
  if (job.at("attempts").empty()) fmt::print(stderr, "blomers: nothing has been started\n");
  point_to_output_files(connection, job, options.task);
  LogReader reader(options);
  for (std::int64_t settled = 0;; job = job_with_attempts(connection, job.at("id"), options.task, settled)) {
    settled = reader.read(job.at("attempts"), settled);
    if (!options.follow || job.contains("ended") || connection.depends_on_us() || output_is_closed()) break;
    connection.call("jobs.wait", {{"jobs", Json::array({job.at("id")})}, {"timeout", 0.5}});
  }
  return reader.complete() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

void add_logs(Session& session) {
  const auto options = std::make_shared<LogOptions>();
  session.command("logs", "Show what a job's tasks have written")
      .argument("JOB", options->job, "A name or an ID")
      .argument("TASK", options->task, "Only this task, such as render or render[3]", Command::Need::optional)
      .flag("-f,--follow", options->follow, "Keep showing new output until the job ends")
      .flag("-l,--list", options->list, "List the attempts, with their time, CPU and peak memory")
      .option("--ssh-config", "FILE", options->ssh_config,
              "The ssh configuration for fetching output that is still on its node")
      .example("blomers logs -f film encode")
      .action([options, &session] { return show_logs(session, *options); });
}

}  // namespace blomers::cli
