#include "planner/formats/execution_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "core/file.hpp"
#include "core/text.hpp"
#include "planner/formats/commands.hpp"
#include "planner/formats/csv_sweep.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {
namespace {

std::string element_text(const Document& document, const Element& element,
                         std::string (*parse)(std::string_view) = parse_shell_text) {
  try {
    if (!element.attributes.empty() || !element.children.empty())
      throw InputError(R"(it must be plain text; in XML, write "<" as "&lt;")");
    return parse(element.text);
  } catch (const InputError& error) {
    document.refuse(element.offset, fmt::format("{}: {}", element.name, error.cause()));
  }
}

std::string parse_signal(std::string_view text) {
  static constexpr std::array<std::string_view, 6> names{"TERM", "INT", "HUP", "QUIT", "USR1", "USR2"};
  const std::string lower = to_lower(trim(text));
  for (const std::string_view name : names) {
    if (lower == to_lower(name) || lower == "sig" + to_lower(name)) return std::string(name);
  }
  throw InputError(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(names, ", ")));
}

std::vector<model::File> read_files(const Document& document, const Fields& task, std::string_view what) {
  std::vector<model::File> files;
  for (const Element& element : task.parts(what)) {
    const Fields fields(document, element, what, {"file", "size"});
    files.push_back({fields.require("file", parse_name), fields.read("size", parse_bytes).value_or(Bytes{})});
  }
  return files;
}

std::vector<std::string> sweep_values(const Document& document, const Fields& sweep, const FileFinder& finder,
                                      const std::string& folder) {
  std::vector<std::string> listed;
  for (const Attribute& attribute : sweep.values("values")) {
    if (attribute.form == Attribute::Form::item) {
      listed.emplace_back(attribute.value);
      continue;
    }
    for (const std::string_view word : split(attribute.value)) listed.emplace_back(word);
  }
  for (const Element& element : sweep.parts("value")) listed.push_back(element_text(document, element));
  const auto range = sweep.read("range", range_values);
  const auto files = sweep.read("files", [&](std::string_view pattern) {
    if (!finder)
      throw InputError("a service cannot see your files; give this job file to the blomers command");
    std::vector<std::string> paths = finder(parse_name(pattern), folder);
    if (paths.empty()) throw InputError("no file matches " + in_quotes(pattern));
    return paths;
  });
  if (std::ranges::count(std::array{!listed.empty(), range.has_value(), files.has_value()}, true) != 1) {
    sweep.refuse("give exactly one of range, values and files");
  }
  std::vector<std::string> values = range ? *range : files.value_or(listed);
  for (std::string& value : values) value = parse_text(value);
  return values;
}

std::vector<model::Parameter> sweep_parameters(const Document& document, const Element& element,
                                               const Fields& sweep, const FileFinder& finder,
                                               const std::string& folder) {
  const std::optional<std::string> table = sweep.read("csv", parse_name);
  if (!table) {
    return {{sweep.require("name", parse_variable_name), sweep_values(document, sweep, finder, folder),
             sweep.read("zip", parse_bool).value_or(false)}};
  }
  if (element.attributes.size() > 1 || !element.children.empty())
    sweep.refuse("csv gives the names and the values, so it stands alone");
  if (!finder) sweep.refuse("a service cannot see your files; give this job file to the blomers command");
  finder(*table, folder);  // which tells the caller that the job needs a file of the user's
  const std::string path = std::filesystem::path(*table == "-" && folder.empty() ? "." : folder) / *table;
  return read_csv_sweep(read_text_file(path, max_input_size), path);
}

std::string parse_stored_script(std::string_view text) {
  if (std::ssize(text) > max_script_size.count)
    throw InputError("it is larger than the limit of " + format_bytes(max_script_size));
  // In XML, the "#!" line may come after the tag's own line.
  if (trim(text).starts_with("#!")) text.remove_prefix(text.find('#'));
  return parse_text(text);
}

std::string read_stored_script(const Document& document, const Fields& task) {
  const std::optional<std::string> script = task.read("script", parse_stored_script);
  const Element* const element = task.only_part("script");
  if (element == nullptr) return script.value_or("");
  if (script) document.refuse(element->offset, "\"script\" is given twice");
  return element_text(document, *element, parse_stored_script);
}

}  // namespace

/// Linux passes at most 128 KiB in one argument or variable.
std::string parse_shell_text(std::string_view text) {
  constexpr std::size_t longest = 100'000;
  std::string parsed = parse_text(text);
  if (parsed.size() > longest)
    throw InputError(fmt::format("it is longer than the limit of {} bytes", longest));
  return parsed;
}

std::string parse_variable_name(std::string_view text) {
  const std::string lower = to_lower(parse_name(text));
  if (lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != std::string::npos ||
      lower[0] <= '9') {
    throw InputError(in_quotes(text) +
                     " is not a variable's name: use letters, digits and _, and no digit first");
  }
  if (text.starts_with("BLOMERS_") && text != round_variable && text != command_variable &&
      text != "BLOMERS_ALLOCATION")
    throw InputError("names that start with BLOMERS_ are reserved");
  return std::string(text);
}

std::string read_script(const Document& document, const Fields& task, std::string_view name) {
  std::optional<std::string> script = task.read(name, parse_shell_text);
  if (const Element* const element = task.only_part(name)) {
    if (script) document.refuse(element->offset, fmt::format("\"{}\" is given twice", name));
    script = element_text(document, *element);
  }
  return std::string(trim(script.value_or("")));
}

model::Execution read_execution(const Document& document, const Fields& task) {
  model::Execution execution;
  const auto set = [&](auto& field, std::string_view name, auto parse) {
    if (auto value = task.read(name, parse)) field = *std::move(value);
  };
  execution.time_limit = task.read("time-limit", parse_duration);
  execution.memory_limit = task.read("memory-limit", parse_bytes);
  execution.output_limit = task.read("output-limit", parse_bytes);
  set(execution.retries, "retries", Count{0, 1000});
  set(execution.backoff, "backoff", parse_duration);
  set(execution.memory_growth, "memory-growth", RealNumber{1, 1000});
  execution.no_retry_exit = task.read("no-retry-exit", Count{0, 255});
  set(execution.restartable, "restartable", parse_bool);
  set(execution.speculative, "speculative", parse_bool);
  set(execution.may_fail, "may-fail", parse_bool);
  set(execution.signal, "signal", parse_signal);
  set(execution.grace, "grace", parse_duration);
  set(execution.directory, "directory", parse_name);
  execution.pre = read_script(document, task, "pre");
  execution.post = read_script(document, task, "post");
  execution.script = read_stored_script(document, task);
  set(execution.shell, "shell", parse_name);
  set(execution.input, "stdin", parse_name);
  set(execution.output, "stdout", parse_name);
  set(execution.errors, "stderr", parse_name);
  set(execution.append, "append", parse_bool);
  if (execution.output_limit && !execution.output.empty())
    task.refuse(
        "output-limit counts only what goes to the spool, so it cannot go with a file for the output");
  execution.reads = read_files(document, task, "reads");
  execution.writes = read_files(document, task, "writes");
  std::set<std::string> names;
  for (const Element& element : task.parts("env")) {
    const Fields fields(document, element, "env", {"name", "value"});
    execution.environment.push_back(
        {fields.require("name", parse_variable_name), fields.require("value", parse_shell_text)});
    if (!names.insert(execution.environment.back().name).second) fields.refuse("the name is repeated");
  }
  return execution;
}

std::string read_command(const Document& document, const Fields& task, const model::Execution& execution,
                         const std::vector<model::Parameter>& sweep) {
  std::vector<std::string> words;
  for (const Attribute& word : task.values("args")) {
    if (word.form != Attribute::Form::item)
      task.refuse(word, "it must be a list; in XML, an <arg> for each word");
    words.emplace_back(word.value);
  }
  for (const Element& element : task.parts("arg")) words.push_back(element_text(document, element));
  std::string command = read_script(document, task, "command");
  if (!command.empty() && !words.empty()) task.refuse("give either a command or arguments");
  if (!command.empty() || (words.empty() && execution.script.empty())) return command;
  try {
    return parse_shell_text(execution.script.empty()
                                ? program_command(words, sweep)
                                : script_command(execution.script, words, sweep, execution.shell));
  } catch (const InputError& error) {
    task.refuse("its command line: " + error.cause());
  }
}

std::vector<model::Parameter> read_sweep(const Document& document, const Fields& task,
                                         const FileFinder& finder, const std::string& folder) {
  std::vector<model::Parameter> sweep;
  std::set<std::string> names;
  std::size_t copies = 1;
  for (const Element& element : task.parts("sweep")) {
    const Fields fields(document, element, "sweep", {"name", "range", "values", "files", "zip", "csv"},
                        {"value"});
    for (model::Parameter& parameter : sweep_parameters(document, element, fields, finder, folder)) {
      if (!names.insert(parameter.name).second)
        fields.refuse(fields.find("csv") ? "a column repeats the name " + in_quotes(parameter.name)
                                         : "the name is repeated");
      if (parameter.zipped && (sweep.empty() || sweep.back().values.size() != parameter.values.size()))
        fields.refuse("with zip, it needs as many values as the sweep before it");
      if (!parameter.zipped) copies *= parameter.values.size();
      sweep.push_back(std::move(parameter));
    }
    if (copies > model::max_tasks)
      fields.refuse(fmt::format("the sweep passes the limit of {} tasks", model::max_tasks));
  }
  return sweep;
}

}  // namespace blomers::formats
