// Old jobs are deleted in small steps, however large they are.
#include <gtest/gtest.h>

#include "db/journal/job_journal.hpp"
#include "db/scheduler/schema.hpp"
#include "tests/support/folder.hpp"

namespace blomers::db {
namespace {

TEST(Pruning, ALargeJobIsHiddenAtOnceAndDeletedAFewRowsAtATime) {
  const test::ScratchFolder folder;
  Database database(folder / "scheduler.db", scheduler_schema(), Durability::checkpoints);
  JobJournal journal(database);
  std::int64_t attempt = 0;
  const auto add_job = [&](int tasks, double ended) {
    const std::int64_t id = journal.append({.name = "j", .user = "ann", .tasks = tasks}, "", "{}");
    database.transaction([&] {
      for (int i = 0; i < tasks; ++i) {
        journal.record_run(id, {.task = std::to_string(i), .state = "done"});
        journal.open_attempt({.id = ++attempt, .job = id, .task = std::to_string(i)});
      }
    });
    journal.record_end(id, {from_unix_seconds(ended), "done"});
    return id;
  };
  const std::int64_t old = add_job(3000, 100);
  const std::int64_t recent = add_job(10, 300);
  const auto rows = [&] {
    return database.number("SELECT (SELECT count(*) FROM runs) + count(*) FROM attempts");
  };
  const auto keep_none = [] { return std::vector<std::int64_t>(); };

  for (std::int64_t before = rows(); journal.prune(from_unix_seconds(200), keep_none); before = rows()) {
    ASSERT_FALSE(journal.find(old));
    ASSERT_LE(before - rows(), 500);
  }
  EXPECT_EQ(rows(), 20);
  EXPECT_EQ(database.number("SELECT count(*) FROM jobs"), 1);
  EXPECT_TRUE(journal.find(recent));
}

}  // namespace
}  // namespace blomers::db
