// The list of a resource's fields as a table, for those who have a report's JSON and not its struct.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "reports/fields.hpp"

namespace blomers::reports {

struct Field {
  enum class Type : std::uint8_t { number, counter, flag, text };

  Type type = Type::number;
  Metric metric;         ///< a flag or a text has only the name
  std::size_t slot = 0;  ///< its place among the item's texts, or among the rest
};

/// The fields of one kind of item.
struct ItemFields {
  ItemList list;  ///< empty for the resource's own fields
  std::vector<Field> fields;
  std::size_t numbers = 0;  ///< with counters and flags
  std::size_t texts = 0;

  /// Null if there is none.
  const Field* find(std::string_view name) const;
};

/// The resource's own fields, then those of each list but the long ones: single processors, and packages.
std::span<const ItemFields> fields_of(Resource resource);

}  // namespace blomers::reports
