#include "planner/formats/sweeps.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/error.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"
#include "planner/model/job.hpp"

namespace blomers::formats {
namespace {

/// A number of a range, as it was written.
struct RangeNumber {
  double value = 0;
  int decimals = 0;
  int padded_digits = 0;  ///< before the point, if it starts with a needless zero
};

RangeNumber parse_range_number(std::string_view text, std::string_view range) {
  text = trim(text);
  const std::optional<double> value = parse_number<double>(text);
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t point = std::min(text.size(), text.find('.'));
  const bool plain = text.find_first_not_of("0123456789.") == std::string_view::npos;
  if (!value || !plain || point > 9 || text.size() > point + 7) {
    throw InputError(in_quotes(range) +
                     " is not a range such as 1..100 or 0.1..0.5:0.1, with at most 9 digits and 6 decimals");
  }
  return {*value, static_cast<int>(text.size() - std::min(text.size(), point + 1)),
          point > 1 && text[0] == '0' ? static_cast<int>(point) : 0};
}

}  // namespace

std::vector<std::string> range_values(std::string_view text) {
  const std::size_t colon = std::min(text.size(), text.find(':'));
  const std::size_t dots = text.substr(0, colon).find("..");
  const RangeNumber from =
      parse_range_number(dots == std::string_view::npos ? "" : text.substr(0, dots), text);
  const RangeNumber to = parse_range_number(text.substr(dots + 2, colon - dots - 2), text);
  const RangeNumber step = parse_range_number(colon == text.size() ? "1" : text.substr(colon + 1), text);

  // Counting in whole units of the last decimal keeps 0.1 + 0.2 at 0.3.
  const int decimals = std::max({from.decimals, to.decimals, step.decimals});
  const double scale = std::pow(10, decimals);
  const long long first = std::llround(from.value * scale);
  const long long length = std::llround(to.value * scale) - first;
  const long long stride = std::llround(std::abs(step.value) * scale) * (length < 0 ? -1 : 1);
  if (stride == 0 || (step.value < 0 && length > 0))
    throw InputError(in_quotes(text) + " has a step that never reaches its end");
  if (length / stride >= model::max_tasks) {
    throw InputError(
        fmt::format("{} has more values than the limit of {}", in_quotes(text), model::max_tasks));
  }
  const int width = std::max({1, from.padded_digits, to.padded_digits}) + (decimals > 0 ? decimals + 1 : 0);
  std::vector<std::string> values;
  for (long long index = 0; index <= length / stride; ++index) {
    values.push_back(
        fmt::format("{:0{}.{}f}", static_cast<double>(first + index * stride) / scale, width, decimals));
  }
  return values;
}

std::vector<int> parse_indices(std::string_view text) {
  const auto number = [text](std::string_view digits) {
    const int value = parse_number<int>(trim(digits)).value_or(-1);
    if (value < 0) throw InputError(in_quotes(text) + " is not a list of indices such as 1-9:2,20");
    return std::int64_t{value};
  };
  std::vector<int> indices;
  for (const std::string_view item : split(text, ",")) {
    const std::string_view range = item.substr(0, item.find(':'));
    const std::size_t dash = range.find('-');
    const std::int64_t first = number(range.substr(0, dash));
    const std::int64_t last = dash == std::string_view::npos ? first : number(range.substr(dash + 1));
    const std::int64_t step = range == item ? 1 : number(item.substr(range.size() + 1));
    if (last < first || step == 0) throw InputError(in_quotes(item) + " never reaches its end");
    if (std::ssize(indices) + (last - first) / step >= model::max_tasks)
      throw InputError(fmt::format("{} has more than the limit of {}", in_quotes(text), model::max_tasks));
    for (std::int64_t index = first; index <= last; index += step) indices.push_back(static_cast<int>(index));
  }
  if (indices.empty()) throw InputError("it is blank");
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return indices;
}

std::string format_indices(const std::vector<int>& indices) {
  std::string text;
  for (std::size_t first = 0; first < indices.size();) {
    std::size_t last = std::min(first + 1, indices.size() - 1);
    const int step = indices[last] - indices[first];
    while (last + 1 < indices.size() && indices[last + 1] - indices[last] == step) ++last;
    if (last == first + 1 && step != 1) last = first;
    text += fmt::format("{}{}", first > 0 ? "," : "", indices[first]);
    if (last > first) text += fmt::format("-{}", indices[last]);
    if (last > first && step != 1) text += fmt::format(":{}", step);
    first = last + 1;
  }
  return text;
}

std::vector<std::string> find_files(const std::string& pattern, const std::string& folder) {
  const std::string prefix =
      folder.empty() || pattern.starts_with('/') ? "" : restore_raw_bytes(folder) + "/";
  std::string escaped;
  for (const char c : prefix)
    escaped.append(std::string_view("*?[\\").find(c) == std::string_view::npos ? "" : "\\").push_back(c);
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob((escaped + restore_raw_bytes(pattern)).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < found.gl_pathc; ++index)
    paths.push_back(std::string(found.gl_pathv[index]).substr(prefix.size()));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace blomers::formats
