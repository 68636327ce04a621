// A precedence-climbing parser that evaluates as it goes, and the operators.
#include "planner/import/htcondor/classad.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::foreign::classad {
namespace {

struct Operator {
  std::string_view sign;
  int precedence = 0;
};

/// A sign comes before any that it starts with.
constexpr std::array<Operator, 22> operators{
    {{"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"=?=", 6}, {"=!=", 6}, {"isnt", 6},
     {"is", 6}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8}, {"<=", 7},  {">=", 7},  {"<", 7},
     {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}}};

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
}

std::optional<bool> truth_of(const Value& value) {
  const std::optional<double> number = number_of(value);
  return number ? std::optional(*number != 0) : std::nullopt;
}

/// Three-valued logic. `decisive` is the operand that settles the result: true for "||".
Value logical(bool decisive, const Value& left, const Value& right) {
  for (const Value* operand : {&left, &right}) {
    if (truth_of(*operand) == decisive) return {decisive};
    if (!truth_of(*operand) && !operand->as<Undefined>()) return {Fault{}};
  }
  return left.as<Undefined>() || right.as<Undefined>() ? Value{} : Value{!decisive};
}

Value compared(std::string_view sign, std::partial_ordering order) {
  if (std::is_eq(order)) return {sign.ends_with('=') && sign != "!="};
  return {sign == "!=" || sign.starts_with(std::is_lt(order) ? '<' : '>')};
}

/// Overflow wraps around, as in HTCondor.
Value integer_arithmetic(std::string_view sign, std::int64_t left, std::int64_t right) {
  const auto wrapped = [](std::uint64_t bits) { return Value{static_cast<std::int64_t>(bits)}; };
  const auto a = static_cast<std::uint64_t>(left);
  const auto b = static_cast<std::uint64_t>(right);
  if (sign == "+") return wrapped(a + b);
  if (sign == "-") return wrapped(a - b);
  if (sign == "*") return wrapped(a * b);
  if (sign == "&") return wrapped(a & b);
  if (sign == "|") return wrapped(a | b);
  if (sign == "^") return wrapped(a ^ b);
  if (sign == "<<") return wrapped(a << (b % 64));
  if (sign == ">>") return {left >> (b % 64)};
  if (right == 0) return {Fault{}};
  if (right == -1) return wrapped(sign == "/" ? 0 - a : 0);
  return {sign == "/" ? left / right : left % right};
}

Value real_arithmetic(std::string_view sign, double left, double right) {
  double result = NAN;
  if (sign == "+") result = left + right;
  if (sign == "-") result = left - right;
  if (sign == "*") result = left * right;
  if (sign == "/" && right != 0) result = left / right;
  return std::isfinite(result) ? Value{result} : Value{Fault{}};
}

class Parser {
 public:
  Parser(std::string_view text, const Attributes& attributes) : rest_(trim(text)), attributes_(attributes) {}

  Value whole() && {
    Value value = conditional(0);
    if (!rest_.empty()) refuse();
    return value;
  }

 private:
  [[noreturn]] void refuse() const {
    throw InputError(rest_.empty() ? "the expression ends too soon"
                                   : fmt::format("{} is not expected in an expression", in_quotes(rest_)));
  }

  std::string_view advance(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trim(rest_.substr(taken.size()));
    return taken;
  }

  bool take(std::string_view sign) {
    if (!equals_ignoring_case(rest_.substr(0, sign.size()), sign)) return false;
    if (is_name_letter(sign.back()) && rest_.size() > sign.size() && is_name_letter(rest_[sign.size()]))
      return false;
    advance(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse();
  }

  Value conditional(int depth) {
    Value condition = binary(1, depth);
    if (!take("?")) return condition;
    const Value if_true = conditional(depth + 1);
    expect(":");
    return choose(condition, if_true, conditional(depth + 1));
  }

  Value binary(int least_precedence, int depth) {
    Value left = unary(depth);
    while (true) {
      const std::string_view before = rest_;
      const auto* const next =
          std::ranges::find_if(operators, [this](const Operator& each) { return take(each.sign); });
      if (next == operators.end() || next->precedence < least_precedence) {
        rest_ = before;
        return left;
      }
      left = apply_operator(next->sign, left, binary(next->precedence + 1, depth + 1));
    }
  }

  Value unary(int depth) {
    constexpr int max_depth = 100;
    if (depth > max_depth) throw InputError("the expression is nested too deeply");
    if (take("-")) return apply_operator("-", {std::int64_t{0}}, unary(depth + 1));
    if (take("+")) return apply_operator("+", {std::int64_t{0}}, unary(depth + 1));
    if (take("~")) return apply_operator("^", {std::int64_t{-1}}, unary(depth + 1));
    if (take("!")) return choose(unary(depth + 1), {false}, {true});
    Value value = primary(depth);
    while (take("[")) {
      value = element_of(value, conditional(depth + 1));
      expect("]");
    }
    // "?:" binds more tightly than any other operator.
    if (!take("?:")) return value;
    const Value otherwise = unary(depth + 1);
    return value.as<Undefined>() ? otherwise : value;
  }

  static Value element_of(const Value& list, const Value& index) {
    if (list.as<Undefined>() || index.as<Undefined>()) return {};
    const auto* const elements = list.as<Value::List>();
    const std::int64_t at = integer_of(index).value_or(-1);
    return elements != nullptr && at >= 0 && at < std::ssize(*elements) ? (*elements)[at] : Value{Fault{}};
  }

  Value primary(int depth) {
    if (take("(")) {
      Value inside = conditional(depth + 1);
      expect(")");
      return inside;
    }
    if (take("{")) return {list("}", depth)};
    if (rest_.starts_with('"')) return {string()};
    if (rest_.empty() || !is_name_letter(rest_[0])) refuse();
    if (rest_[0] <= '9') return number();
    const std::string name =
        to_lower(advance(std::ranges::find_if_not(rest_, is_name_letter) - rest_.begin()));
    if (take("(")) return call_function(name, list(")", depth));
    if (name == "true" || name == "false") return {name == "true"};
    if (name == "error") return {Fault{}};
    return name == "undefined" ? Value{} : attributes_(name);
  }

  Value::List list(std::string_view closing, int depth) {
    Value::List values;
    while (!take(closing)) {
      if (!values.empty()) expect(",");
      values.push_back(conditional(depth + 1));
    }
    return values;
  }

  std::string string() {
    std::string text;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == '"') {
        advance(at + 1);
        return text;
      }
      if (rest_[at] == '\\' && at + 1 < rest_.size()) ++at;
      text += rest_[at];
    }
    throw InputError("a double quote is not closed");
  }

  Value number() {
    double real = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), real);
    if (error != std::errc{}) refuse();
    const std::optional<std::int64_t> whole = parse_number<std::int64_t>(advance(end - rest_.data()));
    return whole ? Value{*whole} : Value{real};
  }

  std::string_view rest_;
  const Attributes& attributes_;
};

}  // namespace

Value evaluate(std::string_view text, const Attributes& attributes) {
  return Parser(text, attributes).whole();
}

std::optional<double> number_of(const Value& value) {
  if (const auto* const truth = value.as<bool>()) return *truth ? 1 : 0;
  if (const auto* const whole = value.as<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* const real = value.as<double>()) return *real;
  return std::nullopt;
}

std::optional<std::int64_t> integer_of(const Value& value) {
  if (const auto* const whole = value.as<std::int64_t>()) return *whole;
  const std::optional<double> number = number_of(value);
  return number && std::abs(*number) < 0x1p63 ? std::optional(static_cast<std::int64_t>(*number))
                                              : std::nullopt;
}

std::string text_of(const Value& value) {
  if (const auto* const text = value.as<std::string>()) return *text;
  if (const auto* const truth = value.as<bool>()) return *truth ? "true" : "false";
  if (const auto* const whole = value.as<std::int64_t>()) return std::to_string(*whole);
  if (const auto* const real = value.as<double>()) return *real == 0 ? "0.0" : fmt::format("{:.15E}", *real);
  const auto* const list = value.as<Value::List>();
  if (list == nullptr) return value.as<Undefined>() ? "undefined" : "error";
  std::string text;
  for (const Value& element : *list) text.append(text.empty() ? "" : ",").append(text_of(element));
  return "{ " + text + " }";
}

Value choose(const Value& condition, const Value& if_true, const Value& if_false) {
  if (const std::optional<bool> truth = truth_of(condition)) return *truth ? if_true : if_false;
  return condition.as<Undefined>() ? Value{} : Value{Fault{}};
}

Value apply_operator(std::string_view sign, const Value& left, const Value& right) {
  if (sign == "||" || sign == "&&") return logical(sign == "||", left, right);
  if (const bool same = sign == "=?=" || sign == "is"; same || sign == "=!=" || sign == "isnt")
    return {same == (left.held.index() == right.held.index() && text_of(left) == text_of(right))};
  if (left.as<Fault>() || right.as<Fault>()) return {Fault{}};
  if (left.as<Undefined>() || right.as<Undefined>()) return {};

  const bool compares = sign.ends_with('=') || sign == "<" || sign == ">";
  if (compares && left.as<std::string>() && right.as<std::string>())
    return compared(sign, to_lower(text_of(left)) <=> to_lower(text_of(right)));
  const std::optional<double> a = number_of(left);
  const std::optional<double> b = number_of(right);
  if (!a || !b) return {Fault{}};
  if (compares) return compared(sign, *a <=> *b);
  if (left.as<double>() || right.as<double>()) return real_arithmetic(sign, *a, *b);
  return integer_arithmetic(sign, integer_of(left).value_or(0), integer_of(right).value_or(0));
}

}  // namespace blomers::foreign::classad
