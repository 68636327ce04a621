#include "planner/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/encoding.hpp"
#include "core/file.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"
#include "planner/import/batch_script.hpp"
#include "planner/import/environment.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/readers.hpp"
#include "planner/model/variables/path_variables.hpp"
#include "planner/slurm/directives.hpp"

namespace blomers::foreign {
namespace {

/// The first line that is neither blank nor a comment.
std::string_view first_statement(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!trim(line).empty() && !trim(line).starts_with('#')) return trim(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return {};
}

Import read_plain_text(std::string_view text, const std::string& file, Timestamp now,
                       const ImportContext& context) {
  const std::string_view first = first_statement(text);
  const bool is_dag = is_dag_command(first);
  if (!is_dag && (text.starts_with("pegasus:") || text.find("\npegasus:") != std::string_view::npos))
    throw InputError({file}, "Pegasus workflows in YAML are not supported; those in DAX are");
  if (!is_dag && !is_submit_description(text)) {
    throw InputError(
        {file, first.empty() ? 0 : line_at(text, first.data() - text.data())},
        first.empty()
            ? "the file holds nothing but comments"
            : "this is neither XML nor JSON, nor an HTCondor DAG or submit file; a benchmark "
              "file needs --format, a script a \"#!\" line, and a file of commands may need --commands");
  }
  Notes notes;
  model::Job job = (is_dag ? read_dagman : read_submit_file)(text, file, context, now, notes);
  return {{std::move(job)}, notes.lines()};
}

auto* reader_for(const formats::Element& root) {
  const bool is_trace = root.name.empty() && child(root, "workflow") != nullptr;
  return is_called(root, "adag")            ? read_dax
         : is_called(root, "JobDefinition") ? read_jsdl
         : is_trace                         ? read_wfformat
                                            : nullptr;
}

/// Warns of a name in a task's files that looks like a variable, but will stay as it is.
std::vector<std::string> unknown_variables(const std::vector<model::Job>& jobs, const std::string& file) {
  Notes notes;
  for (const model::Job& job : jobs) {
    for (const model::Task& task : job.tasks) {
      const auto check = [&](std::string_view name) -> std::optional<std::string> {
        if (!name.starts_with("BLOMERS_") &&
            std::ranges::count(task.sweep, name, &model::Parameter::name) == 0 &&
            std::ranges::count(task.execution.environment, name, &model::Variable::name) == 0 &&
            std::ranges::count(job.environment.variables(), name, &model::Variable::name) == 0)
          notes.add({file}, fmt::format("task {}: its files name ${}, which no <sweep> or <env> sets",
                                        in_quotes(task.name), name));
        return std::nullopt;
      };
      for (const auto* files : {&task.execution.reads, &task.execution.writes}) {
        for (const model::File& each : *files) model::with_variables(each.path, check);
      }
    }
  }
  return notes.lines();
}

}  // namespace

ImportContext process_context(const std::filesystem::path& folder) {
  std::error_code deleted;
  return {[folder](const std::string& name) -> std::optional<std::string> {
            const std::filesystem::path path = folder / restore_raw_bytes(name);
            std::error_code unseen;
            if (!std::filesystem::is_regular_file(path, unseen)) return std::nullopt;
            return read_file(path == "-" ? "./-" : path, formats::max_input_size);
          },
          [folder](const std::string& pattern, const std::string& below) {
            return formats::find_files(pattern, folder / below);
          },
          [](const std::string& name) -> std::optional<std::string> {
            const char* const value = std::getenv(name.c_str());
            if (!value) return std::nullopt;
            return value;
          },
          process_submitter,
          [] { return portable_environment(); },
          std::filesystem::current_path(deleted) / folder};
}

Import read_job_file(std::string_view text, const std::string& file, Timestamp now,
                     const ImportContext& context) {
  if (slurm::has_directives(text))
    return read_batch_script({std::string(text), file},
                             context.submitter ? context.submitter() : slurm::Submitter{now});
  if (!formats::Document::recognises(text) && !trim(text).empty())
    return read_plain_text(text, file, now, context);

  const formats::Document document(text, file);
  Import result;
  if (auto* const read = reader_for(document.root())) {
    Notes notes;
    result.jobs.push_back(read(Tree(document.root(), text, file, notes)));
    result.notes = notes.lines();
    return result;
  }
  result.self_contained = true;
  result.jobs = formats::read_jobs(document, now, [&](const std::string& pattern, const std::string& folder) {
    result.self_contained = false;
    return context.find(pattern, folder);
  });
  result.notes = unknown_variables(result.jobs, file);
  return result;
}

}  // namespace blomers::foreign
