#include "subagents/smi/table.hpp"

#include <algorithm>
#include <unordered_set>

namespace blomers::snmp {
namespace {

/// FNV-1a. Managers store the indexes, so this must never change.
std::uint32_t hash_of(std::string_view name) {
  std::uint32_t hash = 2166136261;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619;
  return hash;
}

}  // namespace

std::vector<Table::Row> Table::sorted_rows(const std::vector<std::uint32_t>& indexes) {
  std::vector<Row> rows;
  rows.reserve(indexes.size());
  for (const std::uint32_t index : indexes) rows.push_back({index, static_cast<std::uint32_t>(rows.size())});
  std::ranges::sort(rows, {}, &Row::index);
  return rows;
}

Value Table::get(const Oid& name) const {
  const std::size_t depth = entry_.size();
  if (name.size() == depth || !is_within(name, entry_)) return {Type::no_such_object};
  const std::uint32_t column = name[depth];
  if (column < first_column_ || column >= end_column_) return {Type::no_such_object};
  if (name.size() == depth + 2) {
    const auto row = std::ranges::lower_bound(rows_, name.back(), {}, &Row::index);
    if (row != rows_.end() && row->index == name.back()) {
      if (Value value = cell_(column, *row); value.exists()) return value;
    }
  }
  return {Type::no_such_instance};
}

std::optional<Varbind> Table::next(const Oid& name) const {
  const std::size_t depth = entry_.size();
  std::uint32_t column = first_column_;
  auto row = rows_.begin();
  if (!is_within(name, entry_)) {
    if (name > entry_) return std::nullopt;
  } else if (name.size() > depth && name[depth] >= first_column_) {
    column = name[depth];
    if (name.size() > depth + 1) row = std::ranges::upper_bound(rows_, name[depth + 1], {}, &Row::index);
  }
  for (; column < end_column_; ++column, row = rows_.begin()) {
    for (; row != rows_.end(); ++row) {
      Value value = cell_(column, *row);
      if (value.exists()) return Varbind{below(entry_, {column, row->index}), std::move(value)};
    }
  }
  return std::nullopt;
}

std::vector<std::uint32_t> indexes_of_names(const std::vector<std::string_view>& names) {
  constexpr std::uint32_t largest = 0x7fff'ffff;
  std::vector<std::uint32_t> indexes;
  indexes.reserve(names.size());
  std::unordered_set<std::uint32_t> taken(names.size());
  for (const std::string_view name : names) {
    std::uint32_t index = hash_of(name) % largest + 1;
    while (!taken.insert(index).second) index = index % largest + 1;
    indexes.push_back(index);
  }
  return indexes;
}

}  // namespace blomers::snmp
