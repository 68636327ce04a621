#include "db/scheduler/salvage.hpp"

#include <fmt/core.h>

#include <vector>

#include "db/scheduler/schema.hpp"

namespace blomers::db {
namespace {

/// The number that `work` gives, or 0 if it came upon a damaged page.
int count_if_readable(Database& database, const std::function<std::int64_t()>& work) {
  std::int64_t count = 0;
  try {
    database.transaction([&] { count = work(); });
  } catch (const StoreError& error) {
    if (error.fault() == StoreFault::full) throw;
    return 0;
  }
  return static_cast<int>(count);
}

std::vector<std::string> texts_of(Statement row) {
  std::vector<std::string> texts;
  while (row.next()) texts.push_back(row.text(0));
  return texts;
}

/// `tables` are those whose rows are deleted with their job.
int take_if_ended(Database& database, const std::vector<std::string>& tables, const std::string& id) {
  return count_if_readable(database, [&] {
    const std::int64_t found = database.run(
        "DELETE FROM main.jobs WHERE id = ?1 AND submitted = (SELECT submitted FROM later.jobs WHERE id = ?1"
        " AND ended IS NOT NULL)",
        id);
    if (found == 0) return 0;
    database.run("INSERT INTO main.jobs SELECT * FROM later.jobs WHERE id = ?", id);
    for (const std::string& table : tables)
      database.run(fmt::format("INSERT INTO main.{0} SELECT * FROM later.{0} WHERE job = ?", table), id);
    return 1;
  });
}

std::int64_t skip_lost_ids(Database& database) {
  constexpr std::string_view last_id =
      "SELECT ifnull(max(seq), 0) FROM main.sqlite_sequence WHERE name = 'jobs'";
  const std::int64_t lost =
      database.number(fmt::format("SELECT count(*) FROM later.jobs WHERE id > ({})", last_id));
  if (lost == 0) return 0;
  database.run("DELETE FROM main.sqlite_sequence WHERE name = 'jobs'");
  database.run("INSERT INTO main.sqlite_sequence SELECT * FROM later.sqlite_sequence WHERE name = 'jobs'");
  return lost;
}

Salvage salvage_attached(Database& database) {
  Salvage taken;
  const int same_pool = count_if_readable(database, [&] {
    return database.number("SELECT count(*) FROM main.authority JOIN later.authority USING (certificate)");
  });
  if (same_pool == 0) return taken;
  const std::vector<std::string> tables = texts_of(database.query(
      "SELECT DISTINCT name FROM main.sqlite_schema, pragma_foreign_key_list(name, 'main') AS reference"
      " WHERE type = 'table' AND reference.\"table\" = 'jobs' AND reference.\"from\" = 'job'"));
  for (const std::string& id : texts_of(database.query("SELECT id FROM main.jobs WHERE ended IS NULL")))
    taken.ended_jobs += take_if_ended(database, tables, id);
  taken.lost_jobs = count_if_readable(database, [&] { return skip_lost_ids(database); });
  taken.revocations = count_if_readable(database, [&] {
    return database.run(
        "UPDATE main.grants SET revoked = 1 WHERE NOT revoked"
        " AND digest IN (SELECT digest FROM later.grants WHERE revoked)");
  });
  taken.rotations = count_if_readable(database, [&] {
    const std::int64_t more = database.number(
        "SELECT (SELECT count(*) FROM later.authority_rotations) - count(*) FROM main.authority_rotations");
    if (more <= 0) return std::int64_t{0};
    database.run("REPLACE INTO main.authority_rotations SELECT * FROM later.authority_rotations");
    return more;
  });
  return taken;
}

}  // namespace

Salvage salvage(Database& restored, const std::filesystem::path& later) {
  try {
    const Database upgraded(later, scheduler_schema(), Durability::checkpoints);
  } catch (const StoreError& error) {
    // A damaged file may still have sound pages.
    if (error.fault() != StoreFault::damaged) return {};
  }
  try {
    restored.run("ATTACH ? AS later", later.string());
  } catch (const StoreError&) {
    return {};
  }
  const Salvage taken = salvage_attached(restored);
  restored.run("DETACH later");
  return taken;
}

}  // namespace blomers::db
