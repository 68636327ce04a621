#include "scheduler/prediction/run_times/features.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace blomers::run_times {
namespace {

// Priors for the logarithm of a time.
constexpr Gaussian power_of_number{0.6, 1.2};
constexpr Gaussian power_of_input{0.9, 0.1};
constexpr Gaussian bend{0, 0.03};
constexpr Gaussian factor_of_word{0, 0.5};

// The chances that a parameter matters at all.
constexpr double usual_chance = 0.3;
constexpr double input_chance = 0.6;
constexpr double serial_number_chance = 0.03;

constexpr std::size_t most_columns = 72;
constexpr int bends_of_number = 6;

std::optional<double> positive_number(std::string_view word) {
  const std::optional<double> number = parse_number<double>(word);
  return number > 0 ? number : std::nullopt;
}

/// Such as seeds, frames and indexes. The values are sorted and distinct.
bool are_serial_numbers(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return value == std::floor(value); }) &&
         values.size() > 3 && values.back() - values.front() < 3 * static_cast<double>(values.size()) + 20;
}

}  // namespace

Features::Features(std::span<const Work* const> works, std::size_t tasks, Design& design) {
  std::map<std::string_view, std::vector<std::string_view>> values;
  for (const Work* work : works) {
    for (const auto& [name, value] : work->parameters) {
      std::vector<std::string_view>& words = values[name];
      if (words.empty() || words.back() != value) words.push_back(value);
    }
  }
  for (auto& [name, words] : values) {
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    if (words.size() < 2 || design.columns.size() >= most_columns) continue;
    std::vector<double> numbers;
    for (const std::string_view word : words) {
      if (const std::optional<double> number = positive_number(word)) numbers.push_back(*number);
    }
    // A range may start at 0, which has no logarithm.
    if (numbers.size() > 1 && numbers.size() + words.size() / 4 >= words.size()) {
      add_number(name, std::move(numbers), design);
    } else if (words.size() <= std::max<std::size_t>(2, tasks / 2) &&
               design.columns.size() + words.size() <= most_columns) {
      const int effect = design.add_effect(usual_chance);
      Word& added = words_.emplace_back(Word{name});
      for (const std::string_view word : words)
        added.columns[word] = design.add_column({factor_of_word, effect});
    }
  }
}

void Features::add_number(std::string_view name, std::vector<double> values, Design& design) {
  std::ranges::sort(values);
  Number number{name, std::log(values.front()), std::log(values.back())};
  if (number.high - number.low < 1e-3) return;
  for (const double value : values) number.centre += std::log(value) / static_cast<double>(values.size());
  const bool is_input = name == input_parameter;
  const double chance = are_serial_numbers(values) ? serial_number_chance : usual_chance;
  const int effect = design.add_effect(is_input ? input_chance : chance);
  number.column = design.add_column({is_input ? power_of_input : power_of_number, effect});
  number.bends = std::ssize(values) > bends_of_number ? bends_of_number : 0;
  for (int i = 0; i < number.bends; ++i) design.add_column({bend, effect});
  numbers_.push_back(number);
}

void Features::add_terms(const Parameters& parameters, Terms& terms) const {
  for (const Number& number : numbers_) {
    const auto found = parameters.find(number.name);
    const std::optional<double> value =
        found == parameters.end() ? std::nullopt : positive_number(found->second);
    if (!value) continue;
    const double logarithm = std::log(*value);
    terms.push_back({number.column, logarithm - number.centre});
    if (number.bends == 0) continue;
    // The bend is a linear spline.
    const double position =
        std::clamp((logarithm - number.low) / (number.high - number.low), 0.0, 0.999999) * (number.bends - 1);
    const int knot = static_cast<int>(position);
    terms.push_back({number.column + 1 + knot, knot + 1 - position});
    terms.push_back({number.column + 2 + knot, position - knot});
  }
  for (const Word& word : words_) {
    const auto found = parameters.find(word.name);
    const auto column = found == parameters.end() ? word.columns.end() : word.columns.find(found->second);
    if (column != word.columns.end()) terms.push_back({column->second, 1});
  }
}

}  // namespace blomers::run_times
