#include "planner/import/htcondor/macros.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

constexpr std::size_t no_place = std::string_view::npos;

std::string macro_key(std::string_view name) {
  return name.starts_with('+') ? "my." + to_lower(name.substr(1)) : to_lower(name);
}

/// The other names that HTCondor takes for a command, separated by spaces.
std::string_view synonyms_of(const std::string& command) {
  static const std::map<std::string, std::string_view> synonyms{
      {"arguments", "args"},
      {"environment", "env"},
      {"input", "stdin"},
      {"output", "stdout"},
      {"error", "stderr"},
      {"initialdir", "initial_dir iwd"},
      {"log", "userlog"},
      {"priority", "prio"},
      {"request_cpus", "requestcpus my.requestcpus"},
      {"request_memory", "requestmemory my.requestmemory"},
      {"request_disk", "requestdisk my.requestdisk"},
      {"request_gpus", "requestgpus my.requestgpus"},
      {"should_transfer_files", "shouldtransferfiles"},
      {"when_to_transfer_output", "whentotransferoutput"},
      {"transfer_executable", "transferexecutable"},
      {"transfer_input_files", "transferinputfiles"},
      {"transfer_output_files", "transferoutputfiles"},
      {"transfer_output_remaps", "transferoutputremaps"}};
  const auto found = synonyms.find(command);
  return found != synonyms.end() ? found->second : "";
}

std::size_t closing_bracket(std::string_view text, std::size_t opening) {
  int depth = 0;
  for (std::size_t at = opening; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at;
  }
  return no_place;
}

/// "1.5 GB" in units of `unit` bytes. All of HTCondor's units are powers of 1024.
std::optional<double> size_with_suffix(std::string_view text, double unit) {
  const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = parse_number<double>(text.substr(0, digits));
  const std::string suffix = to_lower(trim(text.substr(digits)));
  if (!number || suffix.empty()) return number;
  const std::size_t power = std::string_view("bkmgtp").find(suffix[0]);
  const std::string tail = suffix.substr(1);
  if (power == no_place || (!tail.empty() && tail != "b" && tail != "ib")) return std::nullopt;
  return std::ldexp(*number, 10 * static_cast<int>(power)) / unit;
}

}  // namespace

void Macros::define(std::string_view name, std::string_view text, const Location& where) {
  const std::string key = macro_key(name);
  Macro& macro = macros_[key];
  const std::string itself = "$(" + key + ")";
  const std::string lower = to_lower(text);
  std::string whole;
  std::size_t taken = 0;
  for (std::size_t at = 0; (at = lower.find(itself, taken)) != no_place; taken = at + itself.size()) {
    files_.spend(macro.text.size(), where);
    whole.append(text.substr(taken, at - taken)).append(macro.text);
  }
  macro = {std::string(name), whole.append(text.substr(taken)), where, macro.used};
}

void Macros::provide(std::string_view name, std::string text) {
  Macro& macro = macros_[macro_key(name)];
  macro.text = std::move(text);
  macro.used = true;
}

std::string Macros::key_of_command(std::string_view command) const {
  std::string key = macro_key(command);
  if (macros_.contains(key)) return key;
  for (const std::string_view synonym : split(synonyms_of(key))) {
    if (macros_.contains(std::string(synonym))) return std::string(synonym);
  }
  return key;
}

std::string Macros::take(std::string_view command) {
  return std::string(trim(look_up(key_of_command(command)).value_or("")));
}

const Location& Macros::where(std::string_view command) const {
  return macros_.at(key_of_command(command)).where;
}

void Macros::note_unused() const {
  for (const auto& [key, macro] : macros_) {
    if (!macro.used && !macro.text.empty()) files_.notes().ignore(macro.where, macro.name);
  }
}

std::optional<std::string> Macros::look_up(std::string_view name) {
  const auto found = macros_.find(macro_key(trim(name)));
  if (found == macros_.end()) return std::nullopt;
  found->second.used = true;
  return expand(found->second.text, found->second.where);
}

std::string Macros::operand(std::string_view name) {
  return look_up(name).value_or(std::string(trim(name)));
}

std::string Macros::expand(std::string_view text, const Location& where) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
  if (++depth_ > CondorFiles::max_depth) throw InputError(where, "macros refer to one another without end");
  files_.spend(text.size(), where);
  std::string result;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != no_place;) {
    const std::size_t opening =
        text.find_first_not_of(letters, dollar + (text.substr(dollar).starts_with("$$") ? 2 : 1));
    const bool opens = opening != no_place && text[opening] == '(';
    const std::size_t closing = opens ? closing_bracket(text, opening) : dollar;
    if (closing == no_place) break;
    result.append(text.substr(0, opens ? dollar : dollar + 1));
    if (opens) {
      const std::string_view function = text.substr(dollar + 1, opening - dollar - 1);
      const std::string inside = expand(text.substr(opening + 1, closing - opening - 1), where);
      const std::string value =
          call(function, inside, where).value_or(fmt::format("${}({})", function, inside));
      files_.spend(value.size(), where);
      result += value;
    }
    text.remove_prefix(closing + 1);
  }
  --depth_;
  return result.append(text);
}

std::string Macros::without_runtime_numbers(std::string_view text, const Location& where) {
  const auto first_value = [&](const std::string& name) -> classad::Value {
    if (name == "blomers_index") {
      depends_on_process_ = true;
    } else {
      files_.notes().add(where, name == "blomers_try"
                                    ? "$(RETRY) counts as 0 here, since this is worked out once for all tries"
                                    : "this is worked out before the numbers of the cluster and the DAG are "
                                      "known, with stand-ins for them");
    }
    return {std::int64_t{name == "blomers_try" || name == "blomers_cores" ? 1 : 0}};
  };
  return with_numbers_replaced(text, [&](const std::string& arithmetic) {
    const auto value = [&](std::string_view sum) { return classad::evaluate(sum, first_value); };
    return classad::integer_of(parse_at(where, "a number", arithmetic, value)).value_or(0);
  });
}

classad::Value Macros::evaluate(std::string_view text, const Location& where) {
  if (++depth_ > CondorFiles::max_depth) throw InputError(where, "macros refer to one another without end");
  try {
    classad::Value value = classad::evaluate(without_runtime_numbers(text, where),
                                             [this](const std::string& name) { return attribute(name); });
    --depth_;
    return value;
  } catch (const InputError& error) {
    if (!error.where().file.empty()) throw;
    throw InputError(where, fmt::format("{}: {}", in_quotes(text), error.cause()));
  }
}

/// The task's slot has exactly what the task asked for.
classad::Value Macros::attribute(std::string name) {
  for (const std::string_view scope : {"my.", "target."}) {
    if (name.starts_with(scope)) name.erase(0, scope.size());
  }
  if (!being_evaluated_.insert(name).second) return {};
  classad::Value value;
  if (name == "requestcpus" || name == "cpus") {
    value = take("request_cpus").empty() ? classad::Value{std::int64_t{1}} : quantity("request_cpus", 1);
  } else if (name == "requestgpus" || name == "gpus") {
    value = quantity("request_gpus", 1);
  } else if (name == "requestmemory" || name == "memory") {
    value = quantity("request_memory", memory_unit);
  } else if (name == "requestdisk" || name == "disk") {
    value = quantity("request_disk", disk_unit);
  } else if (name == "numjobstarts" || name == "numjobcompletions") {
    value = {std::int64_t{0}};
  } else if (const std::string text = take("+" + name); !text.empty()) {
    value = evaluate(text, where("+" + name));
  }
  being_evaluated_.erase(name);
  return value;
}

classad::Value Macros::quantity(std::string_view command, double unit) {
  std::string text = take(command);
  if (text.empty()) return {};
  const Location& place = where(command);
  text = without_runtime_numbers(text, place);
  std::optional<double> size = unit == 1 ? std::nullopt : size_with_suffix(text, unit);
  if (!size) {
    classad::Value value = evaluate(text, place);
    if (value.as<std::string>()) size = size_with_suffix(classad::text_of(value), unit);
    if (!size) return value;
  }
  const classad::Value rounded{std::ceil(*size)};
  const std::optional<std::int64_t> whole = classad::integer_of(rounded);
  return whole ? classad::Value{*whole} : rounded;
}

std::optional<double> Macros::amount(std::string_view command, std::string_view consequence, double unit) {
  const std::string text = take(command);
  if (text.empty() || equals_ignoring_case(text, "undefined")) return std::nullopt;
  const std::optional<double> number = classad::number_of(quantity(command, unit));
  if (number && *number < 0)
    throw InputError(where(command), fmt::format("{}: {} is below 0", command, in_quotes(text)));
  if (!number) {
    files_.notes().add(where(command),
                       fmt::format("{} cannot be worked out before the task runs, so {}; give a number",
                                   in_quotes(fmt::format("{} = {}", command, text)), consequence));
  }
  return number;
}

}  // namespace blomers::foreign
