// Reads the scheduler's database off the event loop, so that a large answer delays nobody else.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/worker.hpp"
#include "db/sqlite/database.hpp"
#include "wire/call.hpp"

namespace blomers::service {

/// One thread with a connection of its own. Both are made when they are first needed.
class DatabaseReader {
 public:
  explicit DatabaseReader(const db::Database& database) : file_(database.file()) {}

  /// `work` sees all that has been committed so far. What it throws is the call's answer.
  void read(const wire::Call& call, std::function<void(db::Database&)> work);

 private:
  std::filesystem::path file_;
  std::optional<db::Database> connection_;
  Worker worker_{1, 4096};
};

}  // namespace blomers::service
