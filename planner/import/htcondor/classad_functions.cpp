// The ClassAd functions that requests and macros use.
#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "planner/import/htcondor/classad.hpp"

namespace blomers::foreign::classad {
namespace {

using Arguments = std::span<const Value>;

Value fault() {
  return {Fault{}};
}

bool holds(const Value& value) {
  return value.as<bool>() != nullptr && *value.as<bool>();
}

/// A string counts as the number that it spells.
std::optional<double> converted(const Value& value) {
  return value.as<std::string>() ? parse_number<double>(trim(text_of(value))) : number_of(value);
}

Value rounded(const Value& value, double (*to_whole)(double)) {
  if (value.as<std::int64_t>()) return value;
  const std::optional<double> number = converted(value);
  const std::optional<std::int64_t> whole = number ? integer_of({to_whole(*number)}) : std::nullopt;
  return whole ? Value{*whole} : fault();
}

Value real_of(const Value& value) {
  const std::optional<double> number = converted(value);
  return number ? Value{*number} : fault();
}

/// A whole number, unless one of the `operands` is real.
Value number_like(double number, Arguments operands) {
  const bool is_real = std::ranges::any_of(operands, [](const Value& each) { return each.as<double>(); });
  if (!std::isfinite(number)) return fault();
  return is_real ? Value{number} : rounded({number}, std::trunc);
}

Value power(Arguments given) {
  const std::optional<double> base = number_of(given[0]);
  const std::optional<double> exponent = number_of(given[1]);
  if (!base || !exponent || !std::isfinite(std::pow(*base, *exponent))) return fault();
  return *exponent < 0 ? Value{std::pow(*base, *exponent)} : number_like(std::pow(*base, *exponent), given);
}

/// The first of a list of steps that is large enough, or else the next multiple of the last.
Value quantized(Arguments given) {
  const auto* const list = given[1].as<Value::List>();
  const Arguments steps = list != nullptr ? Arguments(*list) : given.subspan(1);
  const std::optional<double> amount = number_of(given[0]);
  if (!amount || steps.empty()) return fault();
  for (const Value& step : steps) {
    if (list != nullptr && number_of(step) >= amount) return step;
  }
  const double step = number_of(steps.back()).value_or(0);
  if (step == 0) return fault();
  return number_like(std::ceil(*amount / step) * step, Value::List{given[0], steps.back()});
}

/// Of a list, whose undefined elements are left out.
Value aggregate(std::string_view name, const Value& value) {
  const auto* const list = value.as<Value::List>();
  if (list == nullptr) return fault();
  std::vector<double> numbers;
  double sum = 0;
  for (const Value& element : *list) {
    if (element.as<Undefined>()) continue;
    const std::optional<double> number = number_of(element);
    if (!number) return fault();
    sum += numbers.emplace_back(*number);
  }
  if (name == "sum") return number_like(sum, *list);
  if (numbers.empty()) return {};
  if (name == "avg") return real_of({sum / static_cast<double>(numbers.size())});
  return number_like(name == "min" ? std::ranges::min(numbers) : std::ranges::max(numbers), *list);
}

Value joined(std::string_view separator, Arguments pieces) {
  constexpr std::size_t longest = 100'000;
  std::string text;
  for (const Value& piece : pieces) {
    text.append(&piece == pieces.data() ? "" : separator).append(text_of(piece));
    if (text.size() > longest) return fault();
  }
  return {text};
}

Value join(Arguments given) {
  const auto* const list = given.back().as<Value::List>();
  return joined(given.size() > 1 ? text_of(given[0]) : "",
                list != nullptr ? Arguments(*list) : given.subspan(1));
}

Value pieces_of(Arguments given) {
  const std::string text = text_of(given[0]);
  Value::List pieces;
  for (const std::string_view piece : split(text, given.size() > 1 ? text_of(given[1]) : ", \t"))
    pieces.push_back({std::string(piece)});
  return {pieces};
}

/// A negative start or length counts from the end.
Value substring(Arguments given) {
  const std::string text = text_of(given[0]);
  const std::int64_t size = std::ssize(text);
  const std::optional<std::int64_t> start = integer_of(given[1]);
  const std::optional<std::int64_t> length = given.size() > 2 ? integer_of(given[2]) : size;
  if (!start || !length) return fault();
  const std::int64_t first = std::clamp<std::int64_t>(*start < 0 ? size + *start : *start, 0, size);
  const std::int64_t count = *length < 0 ? size - first + *length : *length;
  return {text.substr(first, std::max<std::int64_t>(count, 0))};
}

Value size_of(const Value& value) {
  if (const auto* const list = value.as<Value::List>()) return {std::ssize(*list)};
  return value.as<std::string>() ? Value{std::ssize(text_of(value))} : fault();
}

Value is_member(Arguments given) {
  const auto* const list = given[1].as<Value::List>();
  if (list == nullptr) return fault();
  return {std::ranges::any_of(
      *list, [&](const Value& each) { return holds(apply_operator("==", given[0], each)); })};
}

Value in_upper_case(const Value& value) {
  std::string text = text_of(value);
  for (char& letter : text) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter;
  return {text};
}

template <class Type>
Value is_of_type(Arguments given) {
  return {given[0].as<Type>() != nullptr};
}

struct Function {
  std::size_t least = 0;  ///< arguments
  std::size_t most = 0;
  Value (*call)(Arguments) = nullptr;
  bool strict = true;  ///< an argument that is undefined or an error is its result
};

const std::map<std::string, Function>& functions() {
  static const std::map<std::string, Function> all{
      {"ifthenelse", {3, 3, [](Arguments given) { return choose(given[0], given[1], given[2]); }, false}},
      {"isundefined", {1, 1, is_of_type<Undefined>, false}},
      {"iserror", {1, 1, is_of_type<Fault>, false}},
      {"isboolean", {1, 1, is_of_type<bool>, false}},
      {"isinteger", {1, 1, is_of_type<std::int64_t>, false}},
      {"isreal", {1, 1, is_of_type<double>, false}},
      {"isstring", {1, 1, is_of_type<std::string>, false}},
      {"islist", {1, 1, is_of_type<Value::List>, false}},
      {"int", {1, 1, [](Arguments given) { return rounded(given[0], std::trunc); }}},
      {"floor", {1, 1, [](Arguments given) { return rounded(given[0], std::floor); }}},
      {"ceiling", {1, 1, [](Arguments given) { return rounded(given[0], std::ceil); }}},
      {"ceil", {1, 1, [](Arguments given) { return rounded(given[0], std::ceil); }}},
      {"round", {1, 1, [](Arguments given) { return rounded(given[0], std::nearbyint); }}},
      {"real", {1, 1, [](Arguments given) { return real_of(given[0]); }}},
      {"pow", {2, 2, power}},
      {"quantize", {2, 2, quantized}},
      {"min", {1, 1, [](Arguments given) { return aggregate("min", given[0]); }}},
      {"max", {1, 1, [](Arguments given) { return aggregate("max", given[0]); }}},
      {"sum", {1, 1, [](Arguments given) { return aggregate("sum", given[0]); }}},
      {"avg", {1, 1, [](Arguments given) { return aggregate("avg", given[0]); }}},
      {"member", {2, 2, is_member}},
      {"size", {1, 1, [](Arguments given) { return size_of(given[0]); }}},
      {"string", {1, 1, [](Arguments given) { return Value{text_of(given[0])}; }}},
      {"strcat", {0, SIZE_MAX, [](Arguments given) { return joined("", given); }}},
      {"join", {1, SIZE_MAX, join}},
      {"split", {1, 2, pieces_of}},
      {"substr", {2, 3, substring}},
      {"tolower", {1, 1, [](Arguments given) { return Value{to_lower(text_of(given[0]))}; }}},
      {"toupper", {1, 1, [](Arguments given) { return in_upper_case(given[0]); }}}};
  return all;
}

}  // namespace

Value call_function(const std::string& name, std::span<const Value> arguments) {
  const auto found = functions().find(name);
  if (found == functions().end()) return fault();
  const Function& function = found->second;
  if (arguments.size() < function.least || arguments.size() > function.most) return fault();
  for (const Value& argument : arguments) {
    if (function.strict && (argument.as<Undefined>() || argument.as<Fault>())) return argument;
  }
  return function.call(arguments);
}

}  // namespace blomers::foreign::classad
