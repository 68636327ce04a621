// One run of a prepared statement: its values in, its rows out.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "db/sqlite/store_error.hpp"

struct sqlite3_stmt;

namespace blomers::db {

using Blob = std::span<const std::byte>;

/// Its Database keeps the statement, so the same SQL must not be run again while this lives.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* statement);

  // Positions count from 1. Values are copied.
  void bind(int position, std::integral auto value) {
    bind_integer(position, static_cast<std::int64_t>(value));
  }
  void bind(int position, double value);
  void bind(int position, std::string_view text);
  void bind(int position, Blob blob);
  void bind(int position, std::nullopt_t);
  template <class Value>
  void bind(int position, const std::optional<Value>& value) {
    value ? bind(position, *value) : bind(position, std::nullopt);
  }

  /// Moves to the next row; false after the last. Throws a StoreError.
  bool next();

  // Columns count from 0.
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;
  std::string text(int column) const;
  /// Valid until the next row.
  Blob blob(int column) const;

 private:
  void bind_integer(int position, std::int64_t value);
  void check(int status) const;

  std::unique_ptr<sqlite3_stmt, void (*)(sqlite3_stmt*)> statement_;
};

}  // namespace blomers::db
