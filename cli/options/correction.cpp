#include "cli/options/correction.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/client/submission.hpp"
#include "cli/options/job_input.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/commands.hpp"
#include "planner/formats/execution_reader.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/slurm/directives.hpp"

namespace blomers::cli {
namespace {

bool names_a_job(Session& session, const std::string& word) {
  try {
    return !SchedulerConnection::for_job(session, word).job(word).is_null();
  } catch (const Error&) {
    return false;
  }
}

/// What follows the script in the command of a task; nothing if it runs no script.
std::optional<std::string> script_arguments(const Json& task) {
  constexpr std::string_view script_word = "\"$BLOMERS_SCRIPT\"";
  const std::string command = task.value("command", "");
  const std::size_t found = command.find(script_word);
  return found != std::string::npos ? std::optional(command.substr(found + script_word.size()))
                                    : std::nullopt;
}

/// A batch script gives its job's requests, but not its arguments. Its array has taken one ID for each
/// element.
void keep_batch_arguments(Json& task, const Json& stored, const std::string& file) {
  if (member(task, "count") != member(stored, "count") ||
      member(task, "indices") != member(stored, "indices"))
    throw InputError({file},
                     "a retry cannot change a job's array; give the same one in an #SBATCH line, or submit "
                     "the script anew");
  task["command"] = task.value("command", "") + script_arguments(stored).value_or("");
}

}  // namespace

void Correction::declare(const Command& command) {
  command.option("--file", "FILE", file_, "A corrected job file, script or file of commands");
  fields_.declare_task_options(command);
  environment_.declare(command);
}

std::vector<std::string> Correction::read(Session& session, std::vector<std::string> words) {
  if (std::error_code unseen;
      file_.empty() && !words.empty() && std::filesystem::is_regular_file(words.back(), unseen)) {
    if (names_a_job(session, words.back())) {
      fmt::print(stderr, "blomers: {} is taken for a job; --file would take the file of that name\n",
                 in_quotes(words.back()));
    } else {
      file_ = std::move(words.back());
      words.pop_back();
    }
  }
  if (file_.empty() && words.empty()) throw InputError("give a job, or a corrected file");
  if (file_.empty()) return words;

  text_ = read_input(file_);
  kind_ = kind_of_input(text_, file_);
  if (kind_ != foreign::InputKind::job_file)
    return words.empty() ? std::vector{default_job_name(file_)} : words;
  std::vector<std::string> names;
  for (const model::Job& job : jobs_to_run(text_, file_, system_clock().utc())) {
    definitions_.push_back(dump_json(formats::job_to_json(job)));
    names.push_back(job.name);
  }
  if (words.empty() && names.size() > 1)
    throw InputError({file_}, "it has several jobs; name those to retry before it");
  return words.empty() ? names : words;
}

Json Correction::params_for(SchedulerConnection& connection, std::int64_t id) const {
  Json params{{"job", id}};
  const Json of_tasks = fields_.of_tasks();
  if (file_.empty() && of_tasks.empty() && !environment_.given()) return params;

  if (!file_.empty()) params["file"] = file_;
  for (const std::string& definition : definitions_) params["jobs"].push_back(parse_json(definition));
  const Json stored = connection.definition(id);
  if (definitions_.empty()) params["jobs"].push_back(stored);
  if (slurm::has_directives(text_))
    keep_batch_arguments(params["jobs"][0]["tasks"][0], stored.at("tasks").at(0), file_);
  for (Json& definition : params["jobs"]) {
    if (kind_ != foreign::InputKind::job_file) correct_task(definition);
    environment_.apply(definition, false);
    for (Json& task : definition["tasks"]) task.merge_patch(of_tasks);
  }
  return params;
}

/// The job keeps the options and the arguments that it was submitted with.
void Correction::correct_task(Json& definition) const {
  Json& task = definition["tasks"][0];
  const bool is_script = kind_ == foreign::InputKind::script;
  const std::optional<std::string> arguments = script_arguments(task);
  const bool is_list = task.value("/sweep/0/name"_json_pointer, "") == formats::command_variable;
  if (definition["tasks"].size() != 1 || (is_script ? !arguments : !is_list)) {
    throw InputError({file_}, fmt::format("this is {}, but the job {} was not made from one",
                                          is_script ? "a script" : "a file of commands",
                                          in_quotes(definition.value("name", ""))));
  }
  if (is_script) {
    task["script"] = text_;
    task["command"] = formats::script_command(text_, {}, {}, task.value("shell", "")) + arguments.value();
  } else {
    task["sweep"][0]["values"] = foreign::read_command_list(text_, file_);
  }
}

}  // namespace blomers::cli
