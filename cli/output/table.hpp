// Rows of text in aligned columns, for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace blomers::cli {

class Table {
 public:
  /// A heading that starts with ">" marks a column that is aligned to the right.
  explicit Table(std::vector<std::string> headings);

  /// Cells are made safe for a terminal, so users' text can go in as it is.
  void add(const std::vector<std::string>& cells);
  /// Moves the last `count` rows to just under the headings.
  void move_to_top(std::size_t count);
  bool empty() const { return rows_.size() == 1; }
  std::string to_string() const;

 private:
  std::vector<bool> to_right_;
  std::vector<std::vector<std::string>> rows_;
};

/// The columns that printable `text` takes in a terminal, where East Asian characters take two.
std::size_t display_width(std::string_view text);

}  // namespace blomers::cli
