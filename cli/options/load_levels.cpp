#include "cli/options/load_levels.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "reports/forecast/csv.hpp"

namespace blomers::cli {

std::optional<double> percentage_in(std::string_view text) {
  text = trim(text);
  if (!text.ends_with('%')) return std::nullopt;
  const std::optional<double> percent = parse_number<double>(trim(text.substr(0, text.size() - 1)));
  if (!percent || *percent <= 0 || *percent > 100)
    throw InputError(in_quotes(text) + " is not a percentage above 0 and up to 100");
  return *percent / 100;
}

double parse_percentage(std::string_view text) {
  if (const std::optional<double> share = percentage_in(text)) return *share;
  throw InputError(in_quotes(text) + " is not a percentage, such as 80%");
}

std::vector<load::TracePoint> read_trace(const std::string& file) {
  const std::vector<forecast::Sample> samples =
      forecast::read_samples(read_text_file(file, forecast::max_csv_size), file);
  if (samples.size() < 2) throw InputError({file}, "a trace needs two rows at least");
  std::vector<load::TracePoint> points;
  for (const auto& [time, value] : samples) {
    if (value < 0 || value > 100)
      throw InputError(
          {file}, fmt::format("{} at {} is not a percentage from 0 to 100", value, format_timestamp(time)));
    points.push_back({time - samples.front().time, value / 100});
  }
  return points;
}

}  // namespace blomers::cli
