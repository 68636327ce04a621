#include "db/history/block.hpp"

#include <cmath>
#include <utility>

namespace blomers::history {
namespace {

using reports::Unit;

// A row is a header, then one plane of cells in the raw tier, or five in the others. Most are stored as the
// difference from their usual value, which gives runs of zeros.
enum Head : std::size_t { time_step, weight_over_step, sample_count, head_size };
enum Plane : std::size_t { means, below_mean, above_mean, missing_count, missing_weight, plane_count };

constexpr double largest_code = 0x1p58;
// A plain number has any size, so it is stored as a decimal exponent and nine digits.
constexpr Cell nine_digits = 1'000'000'000;
constexpr int exponent_bias = 291;

double codes_per_unit(Unit unit) {
  switch (unit) {
    case Unit::share:
      return 10'000;
    case Unit::bytes:
      return 1.0 / 1024;
    case Unit::celsius:
    case Unit::watts:
      return 10;
    case Unit::per_second:
    case Unit::seconds:
    case Unit::cores:
      return 1000;
    default:
      return 1;
  }
}

Cell rounded(double value) {
  return std::isnan(value) ? 0 : std::llround(std::clamp(value, -largest_code, largest_code));
}

// A rate spans many powers of ten and never repeats, so only four significant digits are kept.
// Codes count to 9,999 one by one, and then take 9,000 for each further power of ten.
bool is_rate(Unit unit) {
  return unit == Unit::bytes_per_second || unit == Unit::per_second;
}

Cell encode_rate(double units) {
  const double power = units < 10'000 ? 0 : std::floor(std::log10(units)) - 3;
  return rounded(9000 * power + units / std::pow(10, power));
}

double decode_rate(Cell code) {
  const Cell power = code < 10'000 ? 0 : (code - 1000) / 9000;
  return static_cast<double>(code - 9000 * power) * std::pow(10, static_cast<double>(power));
}

Cell encode(double value, Unit unit) {
  if (is_rate(unit)) return encode_rate(value * codes_per_unit(unit));
  if (unit != Unit::number) return rounded(value * codes_per_unit(unit));
  if (!(std::abs(value) > 1e-290)) return 0;
  const double size = std::min(std::abs(value), 1e300);
  const double exponent = std::floor(std::log10(size));
  const Cell digits = std::min(rounded(size / std::pow(10, exponent - 8)), nine_digits - 1);
  const Cell code = (rounded(exponent) + exponent_bias) * nine_digits + digits;
  return value < 0 ? -code : code;
}

double decode(Cell code, Unit unit) {
  if (is_rate(unit)) return decode_rate(code) / codes_per_unit(unit);
  if (unit != Unit::number) return static_cast<double>(code) / codes_per_unit(unit);
  const Cell exponent = std::abs(code) / nine_digits - exponent_bias;
  return static_cast<double>(code % nine_digits) * std::pow(10, static_cast<double>(exponent - 8));
}

Cell in_milliseconds(Seconds span) {
  return rounded(span.count() * 1000);
}

Cell or_zero(Cell cell) {
  return cell == empty_cell ? 0 : cell;
}

std::size_t row_size(bool raw, std::size_t columns) {
  return head_size + columns * (raw ? std::size_t{1} : plane_count);
}

}  // namespace

void Period::add(const reports::Row& row) {
  last = row.time;
  ++count;
  weight += row.weight;
  aggregates.resize(row.values.size());
  for (std::size_t column = 0; column < aggregates.size(); ++column) {
    if (!std::isnan(row.values[column]))
      aggregates[column].add(Aggregate::of(row.values[column], row.weight));
  }
}

void Period::add(const Period& later) {
  last = later.last;
  count += later.count;
  weight += later.weight;
  aggregates.resize(later.aggregates.size());
  for (std::size_t column = 0; column < aggregates.size(); ++column) {
    if (later.aggregates[column].count > 0) aggregates[column].add(later.aggregates[column]);
  }
}

void Period::clear() {
  count = 0;
  weight = {};
  aggregates.clear();
}

Period BlockWriter::reopen() {
  BlockReader reader(block_.bytes, block_.tier, block_.columns->size());
  BlockReader last = reader;
  BlockReader before_last = reader;
  while (reader.next()) {
    std::swap(before_last, last);
    last = reader;
  }
  const bool is_empty = last.bytes_.size() == block_.bytes.size();
  previous_ = std::move(before_last.row_);
  milliseconds_ = rounded(before_last.milliseconds_);
  block_.bytes.resize(block_.bytes.size() - before_last.bytes_.size());
  return is_empty ? Period{} : last.period(*block_.columns);
}

void BlockWriter::append(const Period& period) {
  const std::size_t columns = period.aggregates.size();
  const bool raw = block_.tier == 0;
  const Cell time = in_milliseconds(period.last.time_since_epoch());
  std::vector<Cell> row(row_size(raw, columns));
  row[time_step] = time - std::exchange(milliseconds_, time);
  row[weight_over_step] = in_milliseconds(period.weight) - row[time_step];
  row[sample_count] = period.count;
  for (std::size_t column = 0; column < columns; ++column) {
    const auto cell = [&](Plane plane) -> Cell& { return row[head_size + plane * columns + column]; };
    const Aggregate& aggregate = period.aggregates[column];
    const Unit unit = (*block_.columns)[column].unit;
    cell(means) = aggregate.count == 0 ? empty_cell : encode(aggregate.mean, unit);
    if (raw || aggregate.count == 0) continue;
    cell(below_mean) = cell(means) - encode(aggregate.minimum, unit);
    cell(above_mean) = encode(aggregate.maximum, unit) - cell(means);
    cell(missing_count) = period.count - aggregate.count;
    cell(missing_weight) = in_milliseconds(period.weight - aggregate.weight);
  }
  // The bounds are the times as they will be read back.
  block_.last = from_unix_seconds(static_cast<double>(time) / 1000);
  if (block_.bytes.empty()) block_.first = block_.last;
  pack_row(row, previous_, block_.bytes);
}

bool BlockWriter::is_full() const {
  // Nearly one of SQLite's pages: blocks of half a page or a third leave holes of a quarter of the file.
  const std::size_t most_bytes = std::max<std::size_t>(3600, 30 * block_.columns->size());
  // A block expires whole, so one that grows slowly must also be closed.
  const Seconds longest = std::max<Seconds>(std::chrono::hours{1}, 120 * tiers[block_.tier].step);
  return block_.bytes.size() >= most_bytes || block_.last - block_.first >= longest;
}

BlockReader::BlockReader(std::string_view bytes, std::size_t tier, std::size_t columns)
    : bytes_(bytes), raw_(tier == 0), columns_(columns), row_(row_size(raw_, columns), empty_cell) {}

bool BlockReader::next() {
  if (!unpack_row(bytes_, row_)) return false;
  milliseconds_ += static_cast<double>(row_[time_step]);
  return true;
}

Period BlockReader::period(std::span<const reports::Series> columns) const {
  const Cell weight = or_zero(row_[time_step]) + or_zero(row_[weight_over_step]);
  Period period{time(), std::clamp<Cell>(or_zero(row_[sample_count]), 1, INT32_MAX),
                Seconds{static_cast<double>(std::max<Cell>(weight, 1)) / 1000}};
  period.aggregates.reserve(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column)
    period.aggregates.push_back(aggregate(column, columns[column].unit));
  return period;
}

Aggregate BlockReader::aggregate(std::size_t column, Unit unit) const {
  const Cell mean = row_[head_size + column];
  if (mean == empty_cell) return {};
  const auto cell = [&](Plane plane) {
    return raw_ ? 0 : or_zero(row_[head_size + plane * columns_ + column]);
  };
  const Cell weight = or_zero(row_[time_step]) + or_zero(row_[weight_over_step]) - cell(missing_weight);
  return {.count = std::clamp<Cell>(or_zero(row_[sample_count]) - cell(missing_count), 0, INT32_MAX),
          .weight = Seconds{static_cast<double>(std::max<Cell>(weight, 1)) / 1000},
          .mean = decode(mean, unit),
          .minimum = decode(mean - cell(below_mean), unit),
          .maximum = decode(mean + cell(above_mean), unit)};
}

}  // namespace blomers::history
