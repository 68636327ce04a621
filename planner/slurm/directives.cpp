#include "planner/slurm/directives.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view directive_mark = "#SBATCH";

/// Quotes and backslashes work, variables do not, and "#" starts a comment even within a word.
Words directive_words(std::string_view line, const Location& where) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
    const char letter = line[at];
    if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\r')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == '\\' && at + 1 < line.size()) {
      words.back() += line[++at];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw InputError(where, "a quote is not closed");
  return words;
}

void read_directive(Options& options, std::string_view line, const Location& where) {
  const Words rest = options.parse(directive_words(line, where), Options::Operands::end_options, where);
  if (rest.empty()) return;
  if (rest.front() == "hetjob" || rest.front() == "packjob")
    throw InputError(where, "heterogeneous jobs (hetjob) are not supported; submit each part by itself");
  throw InputError(where, "Invalid directive found in batch script: " + printable(rest.front()));
}

void read_directives(Options& options, std::string_view script, const std::string& file) {
  Location where{file};
  Location foreign;
  bool in_header = true;
  while (!script.empty()) {
    const std::string_view line = script.substr(0, script.find('\n'));
    script.remove_prefix(std::min(script.size(), line.size() + 1));
    ++where.line;
    const std::string_view plain = trim(line);
    if (in_header && line.starts_with(directive_mark)) {
      read_directive(options, line.substr(directive_mark.size()), where);
    } else if (plain.starts_with(directive_mark)) {
      options.warn_at(where, in_header ? "an indented #SBATCH line is ignored, as in Slurm"
                                       : "#SBATCH lines after the first command are ignored, as in Slurm");
      if (!in_header) break;
    } else if (in_header && foreign.line == 0 && (line.starts_with("#PBS") || line.starts_with("#BSUB"))) {
      foreign = where;
    } else if (!plain.empty() && !plain.starts_with('#')) {
      in_header = false;
      // Directives in a here-document are those of another script.
      if (plain.find("<<") != std::string_view::npos) break;
    }
  }
  if (foreign.line > 0 && !options.has("ignore-pbs"))
    options.warn_at(foreign, "#PBS and #BSUB lines are not supported, and are ignored");
}

/// Empty if the variable stands for none.
std::string option_of_variable(std::string_view variable) {
  if (!variable.starts_with("SBATCH_")) return "";
  std::string name = to_lower(variable.substr(std::string_view("SBATCH_").size()));
  std::ranges::replace(name, '_', '-');
  if (name == "array-inx") return "array";
  if (name == "mem-per-node") return "mem";
  if (name == "timelimit") return "time";
  if (name == "req-switch") return "switches";
  constexpr std::string_view alike =
      "account acctg-freq batch clusters constraint container core-spec cpus-per-gpu delay-boot distribution "
      "error exclusive export get-user-env gpu-bind gpu-freq gpus gpus-per-node gpus-per-task gres "
      "gres-flags "
      "hint ignore-pbs input job-name mem-bind mem-per-cpu mem-per-gpu network no-kill no-requeue open-mode "
      "output overcommit partition power profile qos requeue reservation signal spread-job thread-spec "
      "threads-per-core use-min-nodes wait wait-all-nodes wckey";
  return std::ranges::count(split(alike), name) > 0 ? name : "";
}

}  // namespace

bool has_directives(std::string_view script) {
  // A job file in XML may hold a script.
  return trim(script).starts_with('#') &&
         (script.starts_with(directive_mark) || script.find("\n#SBATCH") != std::string_view::npos);
}

Options script_options(std::string_view script, const std::string& file,
                       const std::vector<model::Variable>& variables) {
  Options options = sbatch_options();
  read_directives(options, script, file);
  for (const auto& [name, value] : variables) {
    std::string option = option_of_variable(name);
    const bool is_flag = std::ranges::count(split("wait requeue no-requeue overcommit"), option) > 0;
    if (option.empty() || (is_flag ? value == "0" || to_lower(value) == "no" : value.empty())) continue;
    options.add(std::move(option), value, {"$" + name});
  }
  return options;
}

}  // namespace blomers::slurm
