// The announcements of jobs that have yet to be sent.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/sqlite/database.hpp"

namespace blomers::db {

constexpr std::string_view announcement_tables = R"sql(
  CREATE TABLE announcements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    event TEXT NOT NULL,
    recipient TEXT NOT NULL,
    UNIQUE (job, event, recipient)
  );
)sql";

struct AnnouncementRow {
  std::int64_t id = 0;
  std::int64_t job = 0;
  std::string event;  ///< "start", "end" or "failure"
  std::string recipient;
};

class AnnouncementStore {
 public:
  explicit AnnouncementStore(Database& database) : database_(database) {}

  /// It takes the place of one that is the same, under a new ID.
  void expect(std::int64_t job, std::string_view event, const std::string& recipient);
  void remove(std::int64_t id);
  /// Those whose jobs have ended, or have started if that is their event, oldest first.
  std::vector<AnnouncementRow> due() const;

 private:
  Database& database_;
};

}  // namespace blomers::db
