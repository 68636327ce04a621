#include "planner/formats/sweeps.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/error.hpp"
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

std::vector<std::string> find_files(const std::string& pattern, const std::string& folder) {
  const std::string prefix = folder.empty() || pattern.starts_with('/') ? "" : folder + "/";
  std::string escaped;
  for (const char c : prefix)
    escaped.append(std::string_view("*?[\\").find(c) == std::string_view::npos ? "" : "\\").push_back(c);
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob((escaped + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < found.gl_pathc; ++index)
    paths.push_back(std::string(found.gl_pathv[index]).substr(prefix.size()));
  std::ranges::sort(paths);
  return paths;
}

}  // namespace blomers::formats
