#include "reports/forecast/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "reports/forecast/cells.hpp"
#include "reports/forecast/time_column.hpp"

namespace blomers::forecast {
namespace {

using Cells = std::vector<std::string>;
constexpr std::size_t max_line = 65'536;

/// The rarer marks come first, since a comma may also be a decimal mark.
char separator_of(std::string_view line) {
  std::string bare;
  bool quoted = false;
  for (const char letter : trim(line)) {
    if (letter == '"') quoted = !quoted;
    if (!quoted) bare += letter;
  }
  for (const char separator : {';', '|'}) {
    if (bare.find(separator) != std::string::npos) return separator;
  }
  const bool pads = bare.find(",\t") != std::string::npos || bare.find("\t,") != std::string::npos;
  return bare.find('\t') != std::string::npos && !pads ? '\t' : ',';
}

std::optional<std::size_t> column_named(const Cells& header, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(
        header, [&](const std::string& cell) { return equals_ignoring_case(cell, name); });
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> time_column(const Cells& header) {
  return column_named(header, {"timestamp", "time", "datetime", "date"});
}

bool is_data(std::string_view cell) {
  return looks_like_data(cell) || time_with_named_month(cell);
}

/// Whether it is the label of a row that a spreadsheet or a report adds to the data, such as "Total:".
bool labels_a_summary(std::string_view cell) {
  constexpr std::string_view labels =
      "total totals subtotal grand sum average avg mean median min minimum max maximum count";
  const std::string lower = to_lower(cell);
  return std::ranges::any_of(split(lower, " :()"), [&](std::string_view word) {
    return std::ranges::count(split(labels), word) > 0;
  });
}

/// Takes the lines one by one: any titles, perhaps a header, the rows, and any totals and footnotes.
class SeriesReader {
 public:
  explicit SeriesReader(std::string_view column) : column_(column) {}

  void take(std::string_view line, int number) {
    if (line.size() > max_line) throw InputError("the line is longer than 64 KiB");
    if (trim(line).starts_with('#') || line.starts_with("```")) return;
    const Cells cells = split_cells(line, separator_ != 0 ? separator_ : separator_of(line));
    if (cells.empty() || cells == header_) return;
    if (separator_ == 0) {
      const bool is_row =
          std::ranges::count_if(cells, is_data) >= 2 || (!header_.empty() && is_data(cells[0]));
      if (!is_row) {
        // Under a header that names its times may come a row of units.
        if (cells.size() >= 2 && (!time_column(header_) || time_column(cells))) header_ = cells;
        return;
      }
      separator_ = separator_of(line);
      choose_columns(cells);
    }
    if (!is_summary(cells, number)) take_row(cells);
  }

  std::vector<Sample> finish() && {
    const std::vector<Timestamp> times = std::move(times_).finish();
    const std::vector<std::optional<double>> values = std::move(numbers_).finish();
    std::vector<Sample> samples;
    for (std::size_t row = 0; row < times.size(); ++row) {
      if (const std::optional<double> value = values[row]) samples.push_back({times[row], *value});
    }
    if (samples.empty())
      throw InputError("it has no row of \"timestamp,value\", such as 2027-01-31T18:00:00Z,0.25");
    std::ranges::stable_sort(samples, {}, &Sample::time);
    std::vector<Sample> merged;
    int count = 0;
    for (const Sample& sample : samples) {
      if (merged.empty() || merged.back().time != sample.time) {
        merged.push_back(sample);
        count = 0;
      }
      merged.back().value += (sample.value - merged.back().value) / ++count;
    }
    return merged;
  }

 private:
  void choose_columns(const Cells& first_row) {
    const Cells& sample = header_.empty() ? first_row : header_;
    width_ = sample.size();
    std::vector<std::size_t> filled;
    for (std::size_t i = 0; i < width_; ++i) {
      if (!sample[i].empty()) filled.push_back(i);
    }
    const auto value = column_.empty() ? column_named(header_, {"value"}) : column_named(header_, {column_});
    if (!value && !column_.empty())
      throw InputError(fmt::format("no header above this row names a column {}", in_quotes(column_)));
    if (value) std::erase(filled, *value);
    if (filled.empty()) throw InputError("there is no column of times");
    time_ = time_column(header_).value_or(filled.front());
    std::erase(filled, time_);
    if (!value && filled.size() != 1) {
      throw InputError(header_.empty() ? "a row should have a time and one value, or the columns a header"
                                       : "several columns may hold the values; name one with --column");
    }
    value_ = value ? *value : filled.front();
  }

  /// A row with no time, and no label that we know, counts as one only if no data follows it.
  bool is_summary(const Cells& cells, int line) {
    const std::string time = time_ < cells.size() ? cells[time_] : "";
    if (is_data(time)) return false;
    if (std::ranges::any_of(cells, labels_a_summary) || (!time.empty() && means_no_value(time))) return true;
    if (time.find_first_of("0123456789") != std::string::npos && cells.size() > 1) return false;
    if (!footer_)
      footer_.emplace(Location{"", line},
                      in_quotes(time) + " is not a date and time; write it like 2027-01-31T18:00:00Z");
    return true;
  }

  void take_row(const Cells& cells) {
    if (footer_) throw InputError(footer_->where(), footer_->cause());
    if (cells.size() > width_)
      throw InputError(fmt::format("the row has {} cells, and should have {}", cells.size(), width_));
    times_.read(time_ < cells.size() ? cells[time_] : "");
    numbers_.read(value_ < cells.size() ? cells[value_] : "");
  }

  std::string_view column_;
  Cells header_;
  char separator_ = 0;  ///< until the first row
  std::size_t width_ = 0;
  std::size_t time_ = 0;
  std::size_t value_ = 1;
  NumberColumn numbers_;
  TimeColumn times_;
  std::optional<InputError> footer_;
};

}  // namespace

std::vector<Sample> read_samples(std::string_view text, const std::string& file, std::string_view column) {
  SeriesReader reader(column);
  int line = 0;
  try {
    while (!text.empty()) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      ++line;
      reader.take(text.substr(0, end), line);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    line = 0;
    return std::move(reader).finish();
  } catch (const InputError& error) {
    throw InputError({file, error.where().line != 0 ? error.where().line : line}, error.cause());
  }
}

}  // namespace blomers::forecast
