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

  /// Gives the last attempt up to which all have ended and been shown. `read` is to go on from there.
  std::int64_t start_over() {
    in_order_ = true;
    return settled_;
  }

  void read(const Json& attempts) {
    has_read_ |= !attempts.empty();
    for (const Json& attempt : attempts) {
      if (output_is_closed()) break;
      const bool ended = attempt.at("outcome") != "running";
      const std::int64_t id = attempt.at("attempt");
      const bool superseded = attempt.value("message", "") == orders::superseded_message;
      if (!finished_.contains(id) && !superseded) read_one(attempt, ended);
      if (ended) finished_.insert(id);
      in_order_ &= ended;
      if (in_order_) settled_ = id;
    }
  }

  bool has_read() const { return has_read_; }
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
  std::int64_t settled_ = 0;
  bool in_order_ = true;
  bool has_read_ = false;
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

/// Gives `take` the attempts at the wanted task that follow `after`, a page at a time. Returns the job.
Json read_attempts(SchedulerConnection& connection, std::int64_t id, const std::string& task,
                   std::int64_t after, const std::function<void(Json& page)>& take) {
  const auto is_other = [&](const Json& attempt) {
    const std::string name = attempt.at("task");
    return !task.empty() && name != task && model::base_name(name) != task;
  };
  while (true) {
    Json job = connection.attempts(id, after, {{"task", task}, {"limit", 1000}});
    Json& page = job.at("attempts");
    if (!page.empty()) after = page.back().at("attempt");
    std::erase_if(page.get_ref<Json::array_t&>(), is_other);  // another site or an older release gives all
    take(page);
    if (!job.value("more", false) || output_is_closed()) return job;
  }
}

void require_task(const Json& definition, const std::string& task) {
  const auto is_wanted = [&](const Json& each) { return each.value("name", "") == model::base_name(task); };
  if (!task.empty() && std::ranges::none_of(member(definition, "tasks"), is_wanted))
    throw InputError(
        fmt::format("the job {} has no task {}", in_quotes(definition.value("name", "")), in_quotes(task)));
}

/// Output that a task sends to files of its own never reaches the spool.
void point_to_output_files(const Json& definition, const std::string& wanted) {
  for (const Json& task : member(definition, "tasks")) {
    const std::string name = task.value("name", "");
    if (!task.contains("stdout") || (!wanted.empty() && model::base_name(wanted) != name)) continue;
    fmt::print(stderr, "blomers: the output of {} goes to {}, from the folder {}\n", printable(name),
               in_quotes(task.value("stdout", "")), printable(definition.value("directory", ".")));
    return;
  }
}

ExitStatus list_attempts(Session& session, SchedulerConnection& connection, std::int64_t id,
                         const std::string& task) {
  Json attempts = Json::array();
  read_attempts(connection, id, task, 0,
                [&](Json& page) { std::ranges::move(page, std::back_inserter(attempts)); });
  if (!task.empty() && attempts.empty()) require_task(connection.definition(id, task), task);
  if (!session.print_if_json({{"attempts", attempts}})) fmt::print("{}", attempt_table(attempts));
  return ExitStatus::done;
}

ExitStatus show_logs(Session& session, const LogOptions& options) {
  SchedulerConnection connection = SchedulerConnection::for_job(session, options.job);
  const std::int64_t id = connection.job(options.job).at("id");
  if (options.list || session.json()) return list_attempts(session, connection, id, options.task);
  if (const Json definition = connection.definition(id, options.task); !definition.empty()) {
    require_task(definition, options.task);
    point_to_output_files(definition, options.task);
  }
  LogReader reader(options);
  for (bool first = true;; first = false) {
    const Json job = read_attempts(connection, id, options.task, reader.start_over(),
                                   [&](const Json& page) { reader.read(page); });
    if (first && !reader.has_read()) fmt::print(stderr, "blomers: nothing has been started\n");
    if (!options.follow || job.contains("ended") || connection.depends_on_us() || output_is_closed()) break;
    connection.call("jobs.wait", {{"jobs", Json::array({id})}, {"timeout", 0.5}});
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
