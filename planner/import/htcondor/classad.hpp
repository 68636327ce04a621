// Evaluates expressions of HTCondor's ClassAd language.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace blomers::foreign::classad {

struct Undefined {};
/// The value "error", as of a division by zero or an unknown function.
struct Fault {};

struct Value {
  using List = std::vector<Value>;

  template <class Type>
  const Type* as() const {
    return std::get_if<Type>(&held);
  }

  std::variant<Undefined, Fault, bool, std::int64_t, double, std::string, List> held;
};

/// The value of an attribute, whose name is in lower case and may have a scope, as in "my.requestcpus".
using Attributes = std::function<Value(const std::string& name)>;

/// Throws an InputError with the cause if `text` is no expression.
Value evaluate(std::string_view text, const Attributes& attributes);

/// A truth value counts as 0 or 1.
std::optional<double> number_of(const Value& value);
/// Rounded towards zero. Nothing if it is no number, or too large.
std::optional<std::int64_t> integer_of(const Value& value);
/// As it would be written, but a string has no quotes.
std::string text_of(const Value& value);

Value apply_operator(std::string_view sign, const Value& left, const Value& right);
Value choose(const Value& condition, const Value& if_true, const Value& if_false);
/// `name` is in lower case.
Value call_function(const std::string& name, std::span<const Value> arguments);

}  // namespace blomers::foreign::classad
