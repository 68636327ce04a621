#include "cli/options/job_input.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "cli/client/batch_script.hpp"
#include "cli/client/submission.hpp"
#include "core/encoding.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/slurm/directives.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::cli {
namespace {

constexpr const char* command_line_source = "command line";
constexpr const char* what_to_give =
    "give either a job file, a script, a file of commands, -c TEXT or -- PROGRAM ARG...";

bool is_installed(const std::string& name) {
  const auto is_executable = [](const std::string& path) {
    std::error_code unseen;
    return ::access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, unseen);
  };
  if (name.find('/') != std::string::npos) return is_executable(name);
  const char* const path = std::getenv("PATH");
  return std::ranges::any_of(
      split(path != nullptr ? path : "/usr/bin:/bin", ":"),
      [&](std::string_view folder) { return is_executable(fmt::format("{}/{}", folder, name)); });
}

Json command_list_task(std::string_view text, const std::string& file) {
  const Json sweep{{"name", formats::command_variable}, {"values", foreign::read_command_list(text, file)}};
  return {{"command", fmt::format("eval \"${}\"", formats::command_variable)},
          {"sweep", Json::array({sweep})}};
}

/// "12,13" names two jobs, but a job's name may hold a comma.
std::vector<std::string_view> jobs_listed_in(std::string_view text) {
  return text.find_first_not_of("0123456789,") == std::string_view::npos && !text.empty() ? split(text, ",")
                                                                                          : std::vector{text};
}

/// Lists grow, and other fields are replaced.
void add_fields(Json& object, const Json& patch) {
  for (const auto& [field, value] : patch.items()) {
    if (value.is_null()) {
      object.erase(field);
    } else if (value.is_array() && object.contains(field)) {
      object[field].insert(object[field].end(), value.begin(), value.end());
    } else {
      object[field] = value;
    }
  }
}

void warn_of_shared_files(const model::Task& task) {
  const model::Execution& rules = task.execution;
  for (const std::string& pattern : {rules.output, rules.errors}) {
    const std::size_t letter = pattern.find_first_not_of("0123456789", pattern.rfind('%') + 1);
    const bool varies =
        pattern.find('{') != std::string::npos || pattern.find("%a") != std::string::npos ||
        (pattern.find('%') != std::string::npos && letter != std::string::npos && pattern[letter] == 'a');
    if (pattern.empty() || pattern.starts_with("/dev/") || varies || rules.append ||
        task.count.value_or(1) == 1)
      continue;
    fmt::print(stderr,
               "blomers: warning: each task empties {} when it starts; put %a in the name, or add --append\n",
               in_quotes(pattern));
    return;
  }
}

}  // namespace

foreign::InputKind kind_of_input(std::string_view text, const std::string& file) {
  return foreign::recognise_input(text, file, is_installed);
}

std::string read_input(const std::string& file) {
  const std::string bytes = read_file(file, formats::max_input_size);
  if (bytes.starts_with("\177ELF")) throw InputError({file}, "this is a program; put -- before its name");
  std::string text = decode_text(bytes, file);
  if (is_utf8(bytes)) return text;
  const bool is_for_a_shell =
      slurm::has_directives(text) || kind_of_input(text, file) != foreign::InputKind::job_file;
  return is_for_a_shell ? decode_keeping_bytes(bytes, file) : text;
}

std::string default_job_name(const std::string& file) {
  const std::string stem = printable(utf8_prefix(trim(std::filesystem::path(file).stem().string()), 100));
  // A number would be taken for an ID.
  return stem.find_first_not_of("0123456789-") == std::string::npos ? "commands" : stem;
}

void JobInput::declare(const Command& command) {
  command
      .argument("FILE", file_,
                "A job file, a script, or a file of commands, one a line; - for standard input",
                Command::Need::optional)
      .argument("ARG", arguments_,
                "The script's arguments. With no FILE, the words after -- are a program and its own",
                Command::Need::optional)
      .trailing_words(words_)
      .option("-c,--command", "TEXT", fields_["command"], "Run this command with the shell")
      .option("--commands", "FILE", command_file_,
              "Run each line of this file as a task, whatever it looks like")
      .option("--shell", "PROGRAM", fields_["shell"],
              "The shell for commands, and for a script with no #! line (/bin/sh)")
      .option("--range", "X=1..100", lists_["range"],
              "Run it for each number, with the number in $X, or {X} in arguments; several sweeps give every "
              "combination")
      .option("--values", "X='a b c'", lists_["values"], "Run it for each word")
      .option("--files", "X='*.png'", lists_["files"], "Run it for each file that matches")
      .option("--csv", "FILE", lists_["csv"], "Run it for each row, with a variable for each column")
      .option("--count", "N", fields_["count"], "Run this many copies, each with its $BLOMERS_INDEX")
      .option("--indices", "LIST", fields_["indices"],
              "Run a copy for each of these indices, such as 1-9:2,20");
  common_.declare_job_options(command);
  common_.declare_task_options(command);
  environment_.declare(command);
  command.option("--directory", "DIR", directory_, "Where the commands start (here)")
      .option(
          "-o,--output", "PATTERN", fields_["stdout"],
          "Write output and errors to this file: %j is the job's ID, %a the index, %x its name, %N the node")
      .option("-e,--error", "PATTERN", fields_["stderr"], "Write errors to this file instead")
      .option("--input", "PATTERN", fields_["stdin"], "Read standard input from this file")
      .flag("--append", flags_["append"], "Keep what those files hold")
      .option("--reads", "FILE", lists_["reads"],
              "Copy this file to the node first; the name may contain $X or ${X}")
      .option("--writes", "FILE", lists_["writes"], "Copy this file back afterwards")
      .option("--after", "JOB", lists_["success"], "Start once this job has succeeded; may be repeated")
      .option("--after-failure", "JOB", lists_["failure"], "Start once it has failed or was cancelled")
      .option("--after-end", "JOB", lists_["end"], "Start once it has ended, either way")
      .option("--after-start", "JOB", lists_["start"], "Start once it has started")
      .flag("--each", flags_["each"], "Wait copy by copy: each of ours only for the one with its index")
      .flag("--singleton", flags_["singleton"], "Wait for the end of your earlier jobs of the same name")
      .flag("--hold", flags_["hold"], "Start nothing until \"blomers release\"")
      .option("--notify", "TO", lists_["notify"], "Announce its end to this e-mail address or webhook")
      .option("--notify-failure", "TO", lists_["notify-failure"], "Announce only a failure");
}

Json JobInput::submission(Session& session, bool runs_here) const {
  const bool has_program = file_.empty() && !words_.empty();
  const auto forms = std::ranges::count(
      std::array{!file_.empty(), has_program, has_command(), !command_file_.empty()}, true);
  if (forms > 1 || (forms == 0 && ::isatty(STDIN_FILENO) != 0)) throw InputError(what_to_give);
  if (has_program && !fields_.at("shell").empty())
    throw InputError("--shell goes with -c, a script or a file of commands; a program after -- needs none");

  Json params;
  if (has_program) {
    params = one_task_submission({{"args", words_}}, default_job_name(words_.front()));
  } else if (has_command()) {
    params = one_task_submission(Json::object(), "");
  } else if (!command_file_.empty()) {
    params = one_task_submission(
        command_list_task(
            decode_keeping_bytes(read_file(command_file_, formats::max_input_size), command_file_),
            command_file_),
        default_job_name(command_file_));
  } else {
    params = file_submission(session, file_.empty() ? "-" : file_);
  }
  params["directory"] = std::filesystem::current_path();
  if (!runs_here) environment_.warn_if_left_behind(params);
  return params;
}

/// The one place that tells what a file is.
Json JobInput::file_submission(Session& session, const std::string& file) const {
  std::error_code unseen;
  if (!arguments_.empty() && !std::filesystem::exists(file, unseen) && is_installed(file))
    throw InputError(fmt::format("there is no file {}; to run the program of that name, put -- before it",
                                 in_quotes(file)));
  std::string text = read_input(file);
  if (file_.empty() && trim(text).empty()) throw InputError(what_to_give);
  std::vector<std::string> arguments = arguments_;
  arguments.insert(arguments.end(), words_.begin(), words_.end());
  if (slurm::has_directives(text))
    return with_options(batch_script_params(session, {text, file, arguments}), file);
  const foreign::InputKind kind = kind_of_input(text, file);
  if (kind == foreign::InputKind::script)
    return one_task_submission({{"script", text}, {"args", arguments}}, default_job_name(file));
  if (!arguments.empty())
    throw InputError({file}, "only a script takes arguments, such as " + in_quotes(arguments.front()));
  if (kind == foreign::InputKind::job_file) return job_file_submission(std::move(text), file);
  return one_task_submission(command_list_task(text, file), default_job_name(file));
}

Json JobInput::job_file_submission(std::string text, const std::string& file) const {
  if (!task_options().empty())
    throw InputError(fmt::format(
        "{}: a job file describes its own tasks; give either the file, or a command with its options", file));
  return with_options(job_params_of(std::move(text), file), file);
}

Json JobInput::with_options(Json params, const std::string& file) const {
  const Json of_tasks = task_options();
  const Json of_job = job_options();
  if (of_tasks.empty() && of_job.empty() && !environment_.given()) return params;

  if (params.contains("text")) {
    for (const model::Job& job : formats::read_jobs(params.value("text", ""), file, system_clock().utc()))
      params["jobs"].push_back(formats::job_to_json(job));
    params.erase("text");
  }
  for (Json& job : params["jobs"]) {
    environment_.apply(job, false);
    for (Json& task : job["tasks"]) add_fields(task, of_tasks);
  }
  return checked(std::move(params), of_job);
}

/// `name` is empty for -c, which is named by its content and carries no environment unasked.
Json JobInput::one_task_submission(Json task, const std::string& name) const {
  task["name"] = "task";
  add_fields(task, task_options());
  const std::string folder = std::filesystem::current_path();
  Json job{{"name", name.empty() ? "run-" + tls::sha256(folder + dump_json(task)).substr(0, 6) : name},
           {"tasks", Json::array({task})}};
  environment_.apply(job, !name.empty());
  Json params{{"jobs", Json::array({job})}};
  if (!name.empty()) params["allow_namesakes"] = true;
  return checked(std::move(params), job_options());
}

Json JobInput::task_options() const {
  Json task = common_.of_tasks();
  for (const auto& [field, value] : fields_) {
    if (!value.empty()) task[field] = value;
  }
  if (task.contains("stdout") && !task.contains("stderr")) task["stderr"] = fields_.at("stdout");
  if (flags_.at("append")) task["append"] = true;
  for (const char* kind : {"range", "values", "files"}) {
    for (const std::string& sweep : lists_.at(kind)) {
      const std::size_t equals = sweep.find('=');
      if (equals == std::string::npos)
        throw InputError(
            fmt::format("--{}: {} must start with a variable's name and =", kind, in_quotes(sweep)));
      task["sweep"].push_back({{"name", sweep.substr(0, equals)}, {kind, sweep.substr(equals + 1)}});
    }
  }
  for (const std::string& table : lists_.at("csv")) {
    // It is named from here, wherever the commands start.
    const std::string path = directory_.empty() ? table : std::filesystem::absolute(table).string();
    task["sweep"].push_back({{"csv", table == "-" ? "/dev/stdin" : path}});
  }
  for (const char* kind : {"reads", "writes"}) {
    for (const std::string& file : lists_.at(kind)) task[kind].push_back({{"file", file}});
  }
  return task;
}

Json JobInput::job_options() const {
  Json job = common_.of_job(system_clock().utc());
  if (!directory_.empty()) job["directory"] = std::filesystem::absolute(directory_).lexically_normal();
  for (const char* on : {"success", "failure", "end", "start"}) {
    for (const std::string& listed : lists_.at(on)) {
      for (const std::string_view other : jobs_listed_in(listed))
        job["after"].push_back({{"job", other}, {"on", on}, {"each", flags_.at("each")}});
    }
  }
  if (flags_.at("each") && !job.contains("after")) throw InputError("--each goes with --after and its kin");
  for (const char* flag : {"singleton", "hold"}) {
    if (flags_.at(flag)) job[flag] = true;
  }
  for (const auto& [option, on] : {std::pair{"notify", "end"}, {"notify-failure", "failure"}}) {
    for (const std::string& to : lists_.at(option)) job["notify"].push_back({{"to", to}, {"on", on}});
  }
  return job;
}

/// Adds the options to each job, and reads it as a job file, which also finds the files of its sweeps.
Json JobInput::checked(Json params, const Json& job_patch) const {
  for (Json& job : params["jobs"]) {
    add_fields(job, job_patch);
    try {
      const model::Job read =
          formats::read_jobs(dump_json(job), command_line_source, system_clock().utc(), formats::find_files)
              .front();
      if (!fields_.at("stdout").empty() || !fields_.at("stderr").empty())
        warn_of_shared_files(read.tasks.front());
      job = formats::job_to_json(read);
    } catch (const InputError& error) {
      if (error.where().file != command_line_source) throw;
      throw InputError(error.cause());
    }
    // Left relative, the same command makes the same request, by which a killed run is found again.
    for (const char* field : {"start", "deadline"}) {
      if (const Json& given = member(job_patch, field);
          given.is_string() && given.get<std::string>().starts_with('+'))
        job[field] = given;
    }
  }
  return params;
}

}  // namespace blomers::cli
