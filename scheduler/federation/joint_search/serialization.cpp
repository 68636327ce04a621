#include "scheduler/federation/joint_search/serialization.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <tuple>

#include "core/error.hpp"

namespace blomers::federation {
namespace {

using model::Problem;

/// Changes with the order or the meaning of the numbers.
constexpr int packing_version = 1;

template <class Type, class... Types>
concept OneOf = (std::same_as<Type, Types> || ...);

// By number of members. A structured binding must name them all, so a new one cannot be forgotten here.
auto members_of(OneOf<model::CapacityStep, Problem::Link, Problem::NodeSet, Problem::Gate, Problem::User,
                      SearchInput> auto& it) {
  auto& [a, b] = it;
  return std::tie(a, b);
}
auto members_of(Problem::Node& it) {
  auto& [a, b, c, d] = it;
  return std::tie(a, b, c, d);
}
auto members_of(OneOf<Problem::Task, Problem::Running, model::Placement, model::Plan> auto& it) {
  auto& [a, b, c, d, e] = it;
  return std::tie(a, b, c, d, e);
}
auto members_of(OneOf<Problem::Shape, Problem::Job> auto& it) {
  auto& [a, b, c, d, e, f] = it;
  return std::tie(a, b, c, d, e, f);
}
auto members_of(Problem& it) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = it;
  return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m);
}

struct Packer {
  std::string text;

  template <class Number>
  void number(Number& value) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr) += ' ';
  }
};

struct Unpacker {
  std::string_view text;

  template <class Number>
  void number(Number& value) {
    const std::string_view word = text.substr(0, text.find(' '));
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc{} || end != word.end() || word.size() == text.size() ||
        std::isnan(static_cast<double>(value)))
      throw InputError("a number is missing or malformed");
    text.remove_prefix(word.size() + 1);
  }
};

template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    archive.number(value);
  } else if constexpr (std::is_enum_v<Value>) {
    auto number = static_cast<int>(value);
    archive.number(number);
    value = static_cast<Value>(number);
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = value.size();
    archive.number(size);
    // It grows as it is read, so that a false size takes no memory.
    value.resize(std::min(size, value.size()));
    for (std::size_t i = 0; i < size; ++i)
      transfer(archive, i < value.size() ? value[i] : value.emplace_back());
  } else {
    std::apply([&](auto&... members) { (transfer(archive, members), ...); }, members_of(value));
  }
}

template <class Value>
std::string packed(Value& value) {
  Packer packer{std::to_string(packing_version) + ' '};
  transfer(packer, value);
  return std::move(packer.text);
}

template <class Value>
Value unpacked(std::string_view text) {
  Unpacker unpacker{text};
  int version = 0;
  unpacker.number(version);
  if (version != packing_version) throw InputError("it is from another version of blomers");
  Value value;
  transfer(unpacker, value);
  if (!unpacker.text.empty()) throw InputError("there are numbers left over");
  return value;
}

}  // namespace

std::string pack(SearchInput input) {
  return packed(input);
}
std::string pack(model::Plan plan) {
  return packed(plan);
}
SearchInput unpack_input(std::string_view text) {
  return unpacked<SearchInput>(text);
}
model::Plan unpack_plan(std::string_view text) {
  return unpacked<model::Plan>(text);
}

}  // namespace blomers::federation
