// What stands in the place of $(name), $$(attribute), $ENV(), $F(), $INT() and their kin.
#include <fmt/printf.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "planner/import/htcondor/macros.hpp"
#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

/// What comes before the first `separator`, and what follows it, if it is there.
std::pair<std::string_view, std::optional<std::string>> cut_at(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), std::string(text.substr(at + 1))};
}

bool is_macro_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '/' || letter == '+';
  });
}

/// Whether HTCondor or DAGMan may define it, although we have not.
bool is_predefined(std::string_view name) {
  constexpr std::string_view names =
      "spool opsysver opsysandver opsysmajorver condorversion condorplatform job node_name retry "
      "dag_status failed_count dag_parent_names dagmanjobid";
  return std::ranges::count(split(names), to_lower(name)) > 0;
}

std::string_view unquoted(std::string_view text, std::string_view quotes) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && quotes.find(text[0]) != std::string_view::npos;
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// The last `count` parts of a folder that ends in "/"; empty if it has fewer.
std::string last_folders(const std::string& folder, std::ptrdiff_t count) {
  if (std::ranges::count(folder, '/') < count) return {};
  std::size_t start = folder.size();
  while (count-- > 0) start = start < 2 ? 0 : folder.rfind('/', start - 2) + 1;
  return folder.substr(start);
}

/// $F with the letters p, d, n, x and b.
std::string chosen_parts(const std::string& letters, const std::string& path) {
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  if (!has("pdnx")) return path;
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const std::string name = path.substr(folder.size());
  const std::size_t dot = name.rfind('.') == 0 ? name.size() : std::min(name.rfind('.'), name.size());
  std::string text;
  if (has("pd")) text = has("d") ? last_folders(folder, std::ranges::count(letters, 'd')) : folder;
  const bool with_stem = has("n") || (has("x") && !text.empty());
  if (with_stem) text += name.substr(0, dot);
  if (has("x")) text += name.substr(std::min(name.size(), dot + (has("b") && !with_stem ? 1 : 0)));
  if (has("b") && !has("nx") && !text.empty()) text.pop_back();
  return text;
}

std::string path_parts(const std::string& letters, std::string_view given,
                       const std::filesystem::path& from) {
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  std::string path(unquoted(given, "\"'"));
  if (has('u')) std::ranges::replace(path, '\\', '/');
  if (has('f') && !path.starts_with('/')) path = (from / path).lexically_normal();
  path = chosen_parts(letters, path);
  if (has('w')) std::ranges::replace(path, '/', '\\');
  return has('q') ? fmt::format("{0}{1}{0}", has('a') ? '\'' : '"', path) : path;
}

/// $BASENAME(path, suffix) takes off any extension that the suffix names.
std::string base_name_without(std::string name, std::string_view suffix) {
  if (!suffix.empty() && to_lower(name).ends_with(to_lower(suffix))) name.resize(name.size() - suffix.size());
  return name;
}

/// A printf format with one conversion.
struct Format {
  std::string before;
  std::string conversion;  ///< such as "%03d"
  std::string after;
};

Format parse_format(std::string_view text, std::string_view letters) {
  const std::size_t start = text.find('%');
  const std::size_t width = text.find_first_not_of("-+ #0", start + 1);
  const std::size_t size = text.find_first_not_of("0123456789.", width);
  const std::size_t letter = text.find_first_not_of('l', size);
  const auto is_modest = [&] {
    const std::string_view digits = text.substr(width, size - width);
    return std::ranges::count(digits, '.') <= 1 &&
           std::ranges::all_of(split(digits, "."), [](std::string_view each) { return each.size() <= 3; });
  };
  if (start == std::string_view::npos || letter == std::string_view::npos || !is_modest() ||
      letters.find(text[letter]) == std::string_view::npos ||
      text.find('%', letter) != std::string_view::npos)
    throw InputError(fmt::format("{} is not a format such as %{}", in_quotes(text), letters[0]));
  return {std::string(text.substr(0, start)), std::string(text.substr(start, size - start)) + text[letter],
          std::string(text.substr(letter + 1))};
}

/// Whether the number comes out with no spaces, so that it stays within one argument.
bool is_compact(std::string_view conversion) {
  return conversion.size() == 2 || (conversion.starts_with("%0") &&
                                    conversion.find_first_not_of("0123456789", 1) == conversion.size() - 1);
}

}  // namespace

std::optional<std::string> Macros::call(std::string_view function, std::string_view inside,
                                        const Location& where) {
  if (function.empty()) return substitute(inside, where);
  if (function == "$") return substitute_attribute(inside, where);
  if (function == "ENV") return variable(inside, where);
  if (function == "INT" || function == "REAL" || function == "STRING")
    return convert(function, inside, where);
  if (function == "EVAL") return classad::text_of(evaluate(operand(inside), where));
  if (function == "CHOICE" || function == "SUBSTR" || function == "RANDOM_CHOICE" ||
      function == "RANDOM_INTEGER")
    return pick(function, inside, where);
  const auto parts = [&](const std::string& letters, std::string_view name) {
    return path_parts(letters, operand(name), files_.absolute(folder_));
  };
  if (function == "DIRNAME") return parts("p", inside);
  if (function == "BASENAME") {
    const auto [name, suffix] = cut_at(inside, ',');
    return base_name_without(parts("nx", name), trim(without_runtime_numbers(suffix.value_or(""), where)));
  }
  const std::string letters = to_lower(function.substr(1));
  if (function.starts_with('F') && letters.find_first_not_of("fpduwnxbqa") == std::string::npos)
    return parts(letters, inside);
  if (to_lower(function) != function) {
    files_.notes().add(
        where, in_quotes(fmt::format("${}({})", function, inside)) + " is not supported, and stays as it is");
  }
  return std::nullopt;
}

std::optional<std::string> Macros::substitute(std::string_view inside, const Location& where) {
  const auto [name, fallback] = cut_at(inside, ':');
  if (!is_macro_name(name)) return std::nullopt;
  if (equals_ignoring_case(name, "dollar")) return "$";
  const std::optional<std::string> text = look_up(name);
  if (!text && !fallback && is_predefined(name))
    files_.notes().add(where, fmt::format("$({}) has no value here, and becomes empty", name));
  return text && !text->empty() ? text : fallback.value_or("");
}

std::optional<std::string> Macros::substitute_attribute(std::string_view inside, const Location& where) {
  const bool is_expression = inside.starts_with('[') && inside.ends_with(']');
  const auto [name, fallback] = is_expression
                                    ? cut_at(inside.substr(1, inside.size() - 2), '\0')  // no default
                                    : cut_at(inside, ':');
  if (equals_ignoring_case(name, "dollardollar")) return "$$";
  const std::string key = to_lower(trim(name));
  if (const std::optional<std::string> text = look_up(key.starts_with("my.") ? key : "my." + key)) {
    // Its run-time numbers must stay as they are.
    if (has_runtime_number(*text) || text->starts_with('"')) return std::string(unquoted(*text, "\""));
  }
  if (is_expression || is_macro_name(key)) {
    const classad::Value value = is_expression ? evaluate(name, where) : attribute(key);
    if (!value.as<classad::Undefined>() && !value.as<classad::Fault>()) return classad::text_of(value);
  }
  if (!fallback) {
    files_.notes().add(where,
                       in_quotes(fmt::format("$$({})", inside)) + " is not supported, and stays as it is");
  }
  return fallback;
}

std::string Macros::variable(std::string_view inside, const Location& where) {
  const auto [name, fallback] = cut_at(inside, ':');
  if (std::optional<std::string> text = files_.variable(std::string(name))) {
    if (has_runtime_number(*text))
      throw InputError(where, "the variable " + in_quotes(name) + " holds a control character");
    return *std::move(text);
  }
  if (!fallback)
    files_.notes().add(where,
                       fmt::format("the variable {} is not set, and becomes UNDEFINED", in_quotes(name)));
  return fallback.value_or("UNDEFINED");
}

std::int64_t Macros::integer(std::string_view name, const Location& where) {
  const std::string text = operand(name);
  const std::optional<std::int64_t> number = classad::integer_of(evaluate(text, where));
  if (!number) throw InputError(where, in_quotes(text) + " does not come to a whole number");
  return *number;
}

std::string Macros::convert(std::string_view function, std::string_view inside, const Location& where) {
  // A comma within brackets belongs to the expression.
  const std::size_t comma = inside.find(',', inside.substr(0, inside.find('%')).find_last_of(")}") + 1);
  const std::string_view name = inside.substr(0, comma);
  const auto format_of = [&](std::string_view usual, std::string_view letters) {
    const std::string given =
        comma == std::string_view::npos ? "" : without_runtime_numbers(inside.substr(comma + 1), where);
    return parse_at(where, fmt::format("${}", function), given.empty() ? usual : given,
                    [&](std::string_view text) { return parse_format(text, letters); });
  };
  const auto formatted = [](const Format& format, const auto& value) {
    return format.before + fmt::sprintf(format.conversion, value) + format.after;
  };
  const std::string text = operand(name);
  if (function == "INT") {
    const Format format = format_of("%d", "diuxXo");
    const std::string sum = has_runtime_number(text) ? as_arithmetic(text) : "";
    if (sum.empty() || !is_compact(format.conversion)) return formatted(format, integer(name, where));
    parse_at(where, "$INT", sum, [](std::string_view each) {
      return classad::evaluate(each, [](const std::string&) { return classad::Value{}; });
    });
    return format.before + runtime_number(sum, format.conversion) + format.after;
  }
  if (function == "REAL") {
    const std::optional<double> number = classad::number_of(evaluate(text, where));
    if (!number) throw InputError(where, in_quotes(text) + " does not come to a number");
    return formatted(format_of("%.16G", "feEgG"), *number);
  }
  // $STRING evaluates what can only be an expression, and takes anything else as text.
  const bool is_expression = text.starts_with('"') || text.ends_with(')') || text.ends_with(']');
  return formatted(format_of("%s", "s"), is_expression ? classad::text_of(evaluate(text, where))
                                                       : without_runtime_numbers(text, where));
}

std::string Macros::pick(std::string_view function, std::string_view inside, const Location& where) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(where,
                      fmt::format("{}: {}", in_quotes(fmt::format("${}({})", function, inside)), cause));
  };
  std::vector<std::string_view> arguments = split(inside, ",");
  const bool is_random = function.starts_with("RANDOM");
  if (arguments.size() < (function == "RANDOM_CHOICE" ? 1U : 2U)) throw refuse("it needs more arguments");
  depends_on_process_ |= is_random;
  if (function == "SUBSTR") {
    classad::Value::List given{{without_runtime_numbers(operand(arguments[0]), where)}};
    for (const std::string_view each : std::span(arguments).subspan(1))
      given.push_back({integer(each, where)});
    if (given.size() > 3) throw refuse("it takes a name, a start and a length");
    return classad::text_of(classad::call_function("substr", given));
  }
  if (function == "RANDOM_INTEGER") {
    const std::int64_t least = integer(arguments[0], where);
    const std::int64_t most = integer(arguments[1], where);
    const std::int64_t step = arguments.size() > 2 ? integer(arguments[2], where) : 1;
    constexpr std::int64_t largest = std::int64_t{1} << 61;
    if (step < 1 || most < least || least < -largest || most > largest) throw refuse("that is not a range");
    const auto choices = static_cast<std::uint64_t>((most - least) / step) + 1;
    return std::to_string(least + static_cast<std::int64_t>(files_.random().next() % choices) * step);
  }
  std::int64_t index = is_random ? 0 : integer(arguments[0], where);
  if (!is_random) arguments.erase(arguments.begin());
  const std::string list = arguments.size() == 1 ? operand(arguments[0]) : "";
  if (arguments.size() == 1) arguments = split(list, ",");
  if (is_random && !arguments.empty()) index = files_.random().below(std::ssize(arguments));
  if (index < 0 || index >= std::ssize(arguments))
    throw refuse(fmt::format("the list has no item {}", index));
  return std::string(trim(arguments[index]));
}

}  // namespace blomers::foreign
