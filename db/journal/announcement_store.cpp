#include "db/journal/announcement_store.hpp"

namespace blomers::db {

void AnnouncementStore::expect(std::int64_t job, std::string_view event, const std::string& recipient) {
  database_.run("INSERT OR REPLACE INTO announcements (job, event, recipient) VALUES (?, ?, ?)", job,
                std::string(event), recipient);
}

void AnnouncementStore::remove(std::int64_t id) {
  database_.run("DELETE FROM announcements WHERE id = ?", id);
}

std::vector<AnnouncementRow> AnnouncementStore::due() const {
  std::vector<AnnouncementRow> rows;
  Statement row = database_.query(
      "SELECT a.id, a.job, event, recipient FROM announcements a JOIN jobs ON jobs.id = a.job WHERE ended IS "
      "NOT NULL"
      " OR (event = 'start' AND EXISTS (SELECT 1 FROM runs WHERE runs.job = a.job AND state = 'running'))"
      " ORDER BY a.id");
  while (row.next()) rows.push_back({row.integer(0), row.integer(1), row.text(2), row.text(3)});
  return rows;
}

}  // namespace blomers::db
