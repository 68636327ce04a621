#include "protocol/orders/command_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/process/shell_words.hpp"
#include "core/text.hpp"

namespace blomers::orders {
namespace {

/// A part at the start of a pattern, and what it stands for.
struct Expansion {
  std::size_t length = 0;
  std::string text;
};

using PatternFields = std::map<char, std::string>;

std::optional<Expansion> field_at(std::string_view pattern, const PatternFields& fields) {
  constexpr std::size_t widest = 20;
  const std::size_t letter = pattern.find_first_not_of("0123456789", 1);
  if (!pattern.starts_with('%') || letter == std::string_view::npos || !fields.contains(pattern[letter]))
    return std::nullopt;
  const bool is_number = std::string_view("jAa").find(pattern[letter]) != std::string_view::npos;
  const std::size_t width =
      is_number ? parse_number<std::size_t>(pattern.substr(1, letter - 1)).value_or(0) : 0;
  return Expansion{letter + 1, fmt::format("{:0>{}}", fields.at(pattern[letter]),
                                           std::clamp<std::size_t>(width, 1, widest))};
}

std::optional<Expansion> variable_at(std::string_view pattern,
                                     const std::vector<model::Variable>& variables) {
  const std::size_t open = pattern.starts_with('$') ? 1 : 0;
  const std::size_t close =
      pattern.substr(open).starts_with('{') ? pattern.find('}') : std::string_view::npos;
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view name = pattern.substr(open + 1, close - open - 1);
  const auto found = std::find_if(variables.rbegin(), variables.rend(),
                                  [name](const model::Variable& variable) { return variable.name == name; });
  return found != variables.rend() ? std::optional(Expansion{close + 1, found->value}) : std::nullopt;
}

/// In one pass, so that a value that itself looks like a pattern stays as it is.
std::string expanded(std::string_view pattern, const PatternFields& fields,
                     const std::vector<model::Variable>& variables) {
  std::string path;
  while (!pattern.empty()) {
    std::optional<Expansion> part = field_at(pattern, fields);
    if (!part) part = variable_at(pattern, variables);
    path += part ? std::string_view(part->text) : pattern.substr(0, 1);
    pattern.remove_prefix(part ? part->length : 1);
  }
  return path;
}

/// It always appends, so that tasks which share a file never write over each other's lines.
std::string output_redirection(int stream, const std::string& path, bool append) {
  std::string text;
  if (const std::string folder = std::filesystem::path(path).parent_path(); !folder.empty())
    text = fmt::format("[ -d {0} ] || command -p mkdir -p -- {0}; ", quoted_word(folder));
  if (!append) text += fmt::format(": >{}; ", quoted_word(path));
  return text + fmt::format("exec {}>>{}; ", stream, quoted_word(path));
}

/// /bin/sh drops the variables whose names it cannot hold, such as bash's exported functions. They pass it
/// inside others, and this gives the words with which env(1) sets them again.
std::string pack_unusual_variables(std::vector<model::Variable>& variables) {
  std::string words;
  int count = 0;
  for (model::Variable& variable : variables) {
    if (is_shell_name(variable.name)) continue;
    variable = {fmt::format("BLOMERS_ENV_{}", count++), fmt::format("{}={}", variable.name, variable.value)};
    words += fmt::format(" \"${}\"", variable.name);
  }
  return words;
}

}  // namespace

void expand_stream_patterns(Order& order, const model::Job& job, const model::Task& task, int index) {
  model::Execution& rules = order.execution;
  if (rules.input.empty() && rules.output.empty() && rules.errors.empty()) return;
  const std::string id = std::to_string(job.id != 0 ? job.id : order.job);
  const PatternFields fields{{'j', id},       {'A', id},        {'a', std::to_string(index)},
                             {'x', job.name}, {'t', task.name}, {'N', order.nodes.front()},
                             {'u', job.user}, {'%', "%"}};
  for (std::string* path : {&rules.input, &rules.output, &rules.errors})
    *path = expanded(*path, fields, rules.environment);
}

void wrap_command(Order& order, const model::Job& job) {
  model::Execution& rules = order.execution;
  std::string text;
  if (!rules.script.empty())
    text += R"(: "${BLOMERS_SCRIPT:?is not set, since this dispatcher is too old to run a script}"; )";
  if (job.umask) text += fmt::format("umask {:03o}; ", *job.umask);
  if (!rules.input.empty()) text += fmt::format("exec <{}; ", quoted_word(rules.input));
  if (!rules.output.empty()) text += output_redirection(1, rules.output, rules.append);
  if (!rules.errors.empty())
    text += rules.errors == rules.output ? "exec 2>&1; " : output_redirection(2, rules.errors, rules.append);

  // A script's shell is in its command already.
  std::string shell = rules.shell.empty() || !rules.script.empty() ? "" : quoted_word(rules.shell);
  if (const std::string unusual = pack_unusual_variables(rules.environment); !unusual.empty())
    shell = fmt::format("/usr/bin/env{} {}", unusual,
                        shell.empty() ? R"sh("$(command -v bash || echo /bin/sh)")sh" : shell);
  if (shell.empty()) {
    order.command.insert(0, text);
    return;
  }
  // A shell would take a command that starts with a sign for an option, and not all know "--".
  const bool looks_like_option = order.command.starts_with('-') || order.command.starts_with('+');
  order.command = fmt::format("{}exec {} -c {}", text, shell,
                              quoted_word((looks_like_option ? " " : "") + order.command));
}

}  // namespace blomers::orders
