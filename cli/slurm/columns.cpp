#include "cli/slurm/columns.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace blomers::slurm {
namespace {

const Field* field_lettered(char letter, std::span<const Field> fields) {
  const auto found = std::ranges::find(fields, letter, &Field::letter);
  return letter != 0 && found != fields.end() ? &*found : nullptr;
}

const Field* field_named(std::string_view name, std::span<const Field> fields) {
  const auto found = std::ranges::find(fields, to_lower(name), &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

/// Takes "[.][WIDTH]" or "#" off the start of `text`.
void take_layout(Column& column, std::string_view& text) {
  constexpr std::size_t widest = 10'000;
  column.right = text.starts_with('.');
  column.fitted = text.starts_with('#');
  if (column.right || column.fitted) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  column.width = std::min(widest, parse_number<std::size_t>(digits).value_or(0));
  text.remove_prefix(digits.size());
}

std::vector<Column> all_columns(std::span<const Field> fields) {
  std::vector<Column> columns;
  for (const Field& field : fields) {
    if (field.letter != 0) columns.push_back({.field = &field, .suffix = "|"});
  }
  columns.back().suffix.clear();
  return columns;
}

const std::string& cell_of(const Row& row, const Field& field) {
  static const std::string not_applicable = "N/A";
  const auto found = row.find(field.name);
  return found != row.end() ? found->second : not_applicable;
}

}  // namespace

std::vector<Column> parse_short_format(std::string_view format, std::span<const Field> fields,
                                       std::vector<std::string>& unknown) {
  if (format == "%all") return all_columns(fields);
  std::vector<Column> columns(1);
  while (!format.empty()) {
    std::string_view rest = format.substr(1);
    Column column;
    if (format.front() == '%') {
      take_layout(column, rest);
      if (!rest.empty()) column.field = field_lettered(rest.front(), fields);
      if (column.field == nullptr) unknown.emplace_back(format.substr(0, format.size() - rest.size() + 1));
    }
    if (column.field != nullptr) {
      columns.push_back(std::move(column));
    } else {
      columns.back().suffix += format.front();
    }
    format = columns.back().suffix.empty() ? rest.substr(1) : format.substr(1);
  }
  return columns;
}

std::vector<Column> parse_long_format(std::string_view format, std::span<const Field> fields,
                                      std::vector<std::string>& unknown) {
  if (equals_ignoring_case(format, "all")) return all_columns(fields);
  constexpr std::size_t usual_width = 20;
  std::vector<Column> columns;
  for (const std::string_view entry : split(format, ",")) {
    const std::string_view name = entry.substr(0, entry.find(':'));
    Column column{.field = field_named(trim(name), fields), .width = usual_width};
    if (column.field == nullptr) unknown.emplace_back(name);
    if (name != entry) {
      std::string_view layout = entry.substr(name.size() + 1);
      take_layout(column, layout);
      column.suffix = layout;
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

void sort_rows(std::vector<Row>& rows, std::string_view keys, std::span<const Field> fields) {
  std::vector<std::string_view> order = split(keys, ",");
  std::ranges::reverse(order);
  for (std::string_view key : order) {
    const int direction = key.starts_with('-') ? -1 : 1;
    key.remove_prefix(std::min(key.find_first_not_of("+-#"), key.size()));
    const Field* const field =
        key.size() == 1 ? field_lettered(key.front(), fields) : field_named(key, fields);
    if (field == nullptr) continue;
    std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) {
      return direction * ::strverscmp(cell_of(a, *field).c_str(), cell_of(b, *field).c_str()) < 0;
    });
  }
}

std::string fit_to_width(std::string_view text, std::size_t width, bool right) {
  std::string fitted(utf8_prefix(text, width));
  return fitted.insert(right ? 0 : fitted.size(), width - fitted.size(), ' ');
}

std::string table_text(std::vector<Column> columns, const std::vector<Row>& rows, bool with_header) {
  for (Column& column : columns) {
    if (!column.fitted || column.field == nullptr) continue;
    for (const Row& row : rows) column.width = std::max(column.width, cell_of(row, *column.field).size());
  }
  std::string text;
  const auto add_line = [&](const Row* row) {
    for (const Column& column : columns) {
      std::string value;
      if (column.field != nullptr)
        value = row != nullptr ? printable(cell_of(*row, *column.field)) : std::string(column.field->header);
      text.append(column.width > 0 ? fit_to_width(value, column.width, column.right) : value)
          .append(column.suffix);
    }
    text += '\n';
  };
  if (with_header) add_line(nullptr);
  for (const Row& row : rows) add_line(&row);
  return text;
}

std::string date_line() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  return ::ctime_r(&now, text.data());
}

}  // namespace blomers::slurm
