#include "planner/import/htcondor/macros.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

constexpr std::size_t no_place = std::string_view::npos;

std::string macro_key(std::string_view name) {
  return name.starts_with('+') ? "my." + to_lower(name.substr(1)) : to_lower(name);
}

std::size_t closing_bracket(std::string_view text, std::size_t opening) {
  int depth = 0;
  for (std::size_t at = opening; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at;
  }
  return no_place;
}

/// $Fpnx(): the folder, the name and the extension, in any choice.
std::optional<std::string> path_parts(std::string_view letters, const std::filesystem::path& path) {
  if (letters.find_first_not_of("pnx") != no_place) return std::nullopt;
  const auto wanted = [&](char letter) { return letters.empty() || letters.find(letter) != no_place; };
  std::string text = wanted('p') ? std::filesystem::path(path).remove_filename().string() : "";
  if (wanted('n')) text += path.stem();
  if (wanted('x')) text += path.extension();
  return text;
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

std::string Macros::take(std::string_view name) {
  return std::string(trim(look_up(name, 0).value_or("")));
}

const Location& Macros::where(std::string_view name) const {
  return macros_.at(macro_key(name)).where;
}

void Macros::note_unused() const {
  for (const auto& [key, macro] : macros_) {
    if (!macro.used && !macro.text.empty()) files_.notes().ignore(macro.where, macro.name);
  }
}

std::optional<std::string> Macros::look_up(std::string_view name, int depth) {
  const auto found = macros_.find(macro_key(trim(name)));
  if (found == macros_.end()) return std::nullopt;
  found->second.used = true;
  return expand(found->second.text, found->second.where, depth + 1);
}

std::string Macros::expand(std::string_view text, const Location& where, int depth) {
  if (depth > CondorFiles::max_depth) throw InputError(where, "macros refer to one another without end");
  files_.spend(text.size(), where);
  std::string result;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != no_place;) {
    const std::size_t letters = dollar + (text.substr(dollar).starts_with("$$") ? 2 : 1);
    const std::size_t opening = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_abdfnpquwx", letters);
    const bool opens = opening != no_place && text[opening] == '(';
    const std::size_t closing = opens ? closing_bracket(text, opening) : dollar;
    if (closing == no_place) break;
    std::optional<std::string> found;
    if (opens) {
      const std::string inside = expand(text.substr(opening + 1, closing - opening - 1), where, depth + 1);
      found = call(text.substr(dollar + 1, opening - dollar - 1), inside, where, depth);
      if (!found)
        files_.notes().add(where, in_quotes(text.substr(dollar, closing - dollar + 1)) +
                                      " is not supported, and stays as it is");
    }
    result.append(text.substr(0, found ? dollar : closing + 1)).append(found.value_or(""));
    text.remove_prefix(closing + 1);
  }
  return result.append(text);
}

std::optional<std::string> Macros::call(std::string_view function, std::string_view inside,
                                        const Location& where, int depth) {
  const std::string_view name = inside.substr(0, inside.find_first_of(":,"));
  const std::string rest(inside.substr(std::min(inside.size(), name.size() + 1)));
  if (function.empty())
    return equals_ignoring_case(name, "dollar") ? "$" : look_up(name, depth).value_or(rest);
  if (function == "$") {
    const auto attribute = job_attribute(name, depth);
    return attribute || rest.empty() ? attribute : rest;
  }
  if (function == "ENV") {
    std::string text = files_.variable(std::string(name)).value_or(rest);
    if (text != rest && has_runtime_number(text))
      throw InputError(where, "the variable " + in_quotes(name) + " holds a control character");
    return text;
  }
  if (function == "INT" && (rest.empty() || trim(rest) == "%d")) {
    std::string sum = as_arithmetic(look_up(name, depth).value_or(std::string(name)));
    if (trim(sum).empty()) return std::nullopt;
    if (parse_number<std::int64_t>(sum)) return sum;
    std::erase(sum, ' ');  // so that it stays one argument
    return runtime_number(sum);
  }
  if (function.starts_with('F')) {
    const std::string path = look_up(name, depth).value_or("");
    if (!has_runtime_number(path)) return path_parts(function.substr(1), path);
  }
  return std::nullopt;
}

std::optional<std::string> Macros::job_attribute(std::string_view inside, int depth) {
  if (inside.starts_with('[') && inside.ends_with(']')) inside = trim(inside.substr(1, inside.size() - 2));
  const std::string key = to_lower(inside);
  std::optional<std::string> text = look_up(key.starts_with("my.") ? key : "my." + key, depth);
  if (text && text->size() >= 2 && text->starts_with('"') && text->ends_with('"'))
    return text->substr(1, text->size() - 2);
  return text;
}

}  // namespace blomers::foreign
