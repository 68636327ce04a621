#include "cli/output/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::cli {

std::size_t display_width(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return text.size();
  // fmt pads by display width, so the padding that it adds tells the width.
  const std::size_t room = text.size() * 2 + 1;
  return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_right_.push_back(heading.starts_with('>'));
    if (to_right_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::add(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back(to_right_.size());
  for (std::size_t i = 0; i < std::min(cells.size(), row.size()); ++i) row[i] = printable(cells[i]);
}

void Table::move_to_top(std::size_t count) {
  std::rotate(rows_.begin() + 1, rows_.end() - static_cast<std::ptrdiff_t>(count), rows_.end());
}

std::string Table::to_string() const {
  std::vector<std::size_t> widths(to_right_.size(), 1);
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    const std::size_t start = text.size();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t padding = widths[i] - display_width(row[i]);
      text.append(to_right_[i] ? padding : 0, ' ').append(row[i]).append(to_right_[i] ? 2 : padding + 2, ' ');
    }
    text.erase(std::max(start, text.find_last_not_of(' ') + 1)) += '\n';
  }
  return text;
}

}  // namespace blomers::cli
