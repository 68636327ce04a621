// A MIB table over the items of a report. A cell is made only when it is asked for.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// Gives a null value where the item has none.
template <class Item>
using Column = Value (*)(const Item&);

/// Refers to the items that it is made of, which must outlive it.
class Table {
 public:
  /// A group of scalars, which is a table whose one row has the index 0.
  template <class Item>
  Table(Oid group, const Item& item, std::vector<Column<Item>> scalars)
      : Table(std::move(group), 1, &item, {0}, std::move(scalars)) {}

  /// `columns` are numbered from 2, after the index, which is not accessible.
  template <class Item>
  Table(const Oid& table, const std::vector<Item>& items, const std::vector<std::uint32_t>& indexes,
        std::vector<Column<Item>> columns)
      : Table(below(table, {1}), 2, items.data(), indexes, std::move(columns)) {}

  /// The value, or the exception that a GET gives in its place.
  Value get(const Oid& name) const;

  /// The first cell with a value that comes after `name`.
  std::optional<Varbind> next(const Oid& name) const;

 private:
  struct Row {
    std::uint32_t index;
    std::uint32_t position;  ///< among the items
  };

  template <class Item>
  Table(Oid entry, std::uint32_t first_column, const Item* items, const std::vector<std::uint32_t>& indexes,
        std::vector<Column<Item>> columns)
      : entry_(std::move(entry)),
        first_column_(first_column),
        end_column_(first_column + static_cast<std::uint32_t>(columns.size())),
        rows_(sorted_rows(indexes)),
        cell_([items, first_column, columns = std::move(columns)](std::uint32_t column, Row row) {
          return columns[column - first_column](items[row.position]);
        }) {}

  static std::vector<Row> sorted_rows(const std::vector<std::uint32_t>& indexes);

  Oid entry_;
  std::uint32_t first_column_;
  std::uint32_t end_column_;
  std::vector<Row> rows_;
  std::function<Value(std::uint32_t, Row)> cell_;
};

/// Distinct indexes from 1 to 2^31 - 1. Each is a hash of its name, so it needs no stored state to stay
/// the same across restarts and while other items come and go. A collision takes the next free number (linear
/// probing).
std::vector<std::uint32_t> indexes_of_names(const std::vector<std::string_view>& names);

template <class Item>
std::vector<std::uint32_t> indexes_by_name(const std::vector<Item>& items) {
  std::vector<std::string_view> names;
  names.reserve(items.size());
  for (const Item& item : items) names.emplace_back(item.name);
  return indexes_of_names(names);
}

}  // namespace blomers::snmp
