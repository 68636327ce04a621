// Why a database could not be read or written.
#pragma once

#include <string>

#include "core/error.hpp"

struct sqlite3;

namespace blomers::db {

enum class StoreFault { full, unwritable, damaged, newer, foreign, other };

class StoreError : public Error {
 public:
  StoreError(StoreFault fault, const std::string& message) : Error(message), fault_(fault) {}

  /// What last went wrong on `connection`.
  static StoreError latest(sqlite3* connection, const std::string& file);

  /// `cause` completes "FILE is damaged: ".
  static StoreError damaged(const std::string& file, const std::string& cause);

  StoreFault fault() const { return fault_; }

 private:
  StoreFault fault_;
};

}  // namespace blomers::db
