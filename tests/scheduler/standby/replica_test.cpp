// A database and its copy, joined by the recorder, the backlog and the replica, with no network.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "core/random.hpp"
#include "db/scheduler/schema.hpp"
#include "db/sqlite/changes.hpp"
#include "scheduler/standby/pairing/base64.hpp"
#include "scheduler/standby/replica.hpp"
#include "tests/support/folder.hpp"

namespace blomers::standby {
namespace {

using Lines = std::vector<std::string>;

Lines first_column(db::Database& database, const std::string& sql) {
  Lines lines;
  for (db::Statement row = database.query(sql); row.next();) lines.push_back(row.text(0));
  return lines;
}

Lines table_names(db::Database& database) {
  return first_column(database, "SELECT name FROM sqlite_schema WHERE type = 'table'");
}

Lines every_row(db::Database& database) {
  Lines rows;
  for (const std::string& table : table_names(database)) {
    const Lines columns = first_column(
        database, fmt::format(R"(SELECT 'quote("' || name || '")' FROM pragma_table_xinfo('{}'))", table));
    for (std::string& row : first_column(database, fmt::format("SELECT '{0} ' || {1} FROM {0}", table,
                                                               fmt::join(columns, " || ' ' || "))))
      rows.push_back(std::move(row));
  }
  std::ranges::sort(rows);
  return rows;
}

class Copy : public testing::Test {
 protected:
  Copy() {
    primary.run("DELETE FROM neighbours");  // prepared before there is a recorder
    recorder.emplace(primary, db::ChangeRecorder::Events{[this](std::string_view changes) {
                                                           std::string frame;
                                                           db::append_part(frame, changes);
                                                           backlog.append(frame);
                                                         },
                                                         [this] { ++flushes_needed; }});
    install(db::Snapshot(primary.file()));
  }

  void install(const db::Snapshot& snapshot, bool keep_replaced = false) {
    const test::ScratchFolder scratch;
    ASSERT_TRUE(snapshot.write_to(scratch / "copy", {}));
    const std::string bytes = scratch.read("copy");
    replica.take_part_of_copy(0, bytes);
    replica.install_copy(bytes.size(), "log", backlog.begin(), keep_replaced);
  }

  /// In pieces that end anywhere.
  void send() {
    recorder->flush();
    while (backlog.size() > 0) {
      replica.apply(backlog.begin(), backlog.front(1 + static_cast<std::size_t>(random.unit() * 900)));
      backlog.drop_before(replica.received());
    }
    EXPECT_EQ(replica.stored(), backlog.end());
  }

  void expect_equal() {
    send();
    EXPECT_EQ(every_row(replica.database()), every_row(primary));
  }

  void add_job(const std::string& name) {
    primary.run(
        "INSERT INTO jobs (name, user, priority, tasks, submitted, definition) VALUES (?, 'u', 0, 1, 0.1, "
        "'')",
        name);
  }

  test::ScratchFolder primary_folder;
  test::ScratchFolder standby_folder;
  db::Database primary{primary_folder / db::scheduler_file_name, db::scheduler_schema(),
                       db::Durability::checkpoints};
  Backlog backlog;
  int flushes_needed = 0;
  std::optional<db::ChangeRecorder> recorder;
  Replica replica{standby_folder.path()};
  Random random{1};
};

TEST_F(Copy, FollowsEveryTableOfTheSchema) {
  primary.execute("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON");
  for (const std::string& table : table_names(primary)) {
    if (table == "sqlite_sequence") continue;
    SCOPED_TRACE(table);
    const auto columns = [&](std::string_view shape) {
      return fmt::to_string(fmt::join(
          first_column(primary, fmt::format("SELECT {} FROM pragma_table_info('{}')", shape, table)), ", "));
    };
    primary.transaction([&] {
      for (const int value : {101, 102, 103})
        primary.execute(fmt::format("INSERT INTO {} VALUES ({})", table, columns(std::to_string(value))));
    });
    expect_equal();
    const std::string first =
        first_column(primary, fmt::format("SELECT name FROM pragma_table_info('{}')", table))[0];
    primary.transaction([&] {
      primary.execute(
          fmt::format(R"(UPDATE {0} SET {1} WHERE "{2}" = 102; DELETE FROM {0} WHERE "{2}" = 103)", table,
                      columns(R"(format('"%w" = %d', name, iif(pk, 102, 7)))"), first));
    });
    expect_equal();
  }
}

TEST_F(Copy, OnlySmallTablesLackAPrimaryKey) {
  EXPECT_THAT(recorder->keyless_tables(),
              testing::ElementsAre("authority", "drains", "neighbours", "sqlite_sequence"))
      << "a table with no primary key is sent to the standby whole, at each change";
}

TEST_F(Copy, FollowsStatementsOutsideTransactionsAndTheClearingOfATable) {
  primary.run("INSERT INTO neighbours VALUES (?)", "it's \"quoted\"\n\xff");
  add_job("a");
  EXPECT_EQ(flushes_needed, 1);
  expect_equal();
  primary.run("DELETE FROM neighbours");
  expect_equal();
}

TEST_F(Copy, NeverGivesAnIdAgainThatThePrimarySkippedOrDeleted) {
  primary.transaction([&] {
    add_job("a");
    primary.run("UPDATE sqlite_sequence SET seq = seq + 50 WHERE name = 'jobs'");
    primary.run("DELETE FROM jobs");
  });
  send();
  EXPECT_EQ(replica.database().number("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'"), 51);
}

TEST_F(Copy, FollowsCascadesAndLeavesOutWhatWasUndone) {
  primary.transaction([&] {
    add_job("a");
    primary.run("INSERT INTO promises VALUES (1, 'guaranteed', 1e-7)");
  });
  primary.transaction([&] {
    EXPECT_THROW(primary.transaction([&] {
      add_job("undone");
      throw Error("refused");
    }),
                 Error);
    primary.run("DELETE FROM jobs WHERE id = 1");
  });
  expect_equal();
  EXPECT_EQ(replica.database().number("SELECT count(*) FROM promises"), 0);
}

TEST_F(Copy, FollowsAUniqueValueFromOneRowToAnother) {
  const auto add_agreements = [&](int first_id) {
    for (int i = 0; i < 20; ++i)
      primary.run("REPLACE INTO agreements VALUES (?, ?, 1, NULL, '')", first_id + i, std::to_string(i));
  };
  add_agreements(1);
  send();
  primary.transaction([&] { add_agreements(1000); });
  expect_equal();
}

TEST_F(Copy, KeepsTheTypeAndBytesOfEachValue) {
  primary.execute(R"(INSERT INTO anomaly_states VALUES ('a', x''), ('b', x'00ff'), ('c', ''), ('d', 0.1),
                                                       ('e', 1 << 62), ('f', 'é' || char(0) || 'x'))");
  expect_equal();
  EXPECT_EQ(first_column(replica.database(), "SELECT state FROM anomaly_states WHERE node = 'f'"),
            Lines{std::string("é\0x", 4)});
}

TEST_F(Copy, UndoesAChangeThatThePrimaryFailedToCommit) {
  add_job("kept");
  const auto break_at_commit = [&] {
    add_job("lost");
    primary.run("INSERT INTO neighbours VALUES ('lost')");
    primary.execute("PRAGMA defer_foreign_keys = ON; INSERT INTO promises VALUES (999, 'guaranteed', 0)");
  };
  EXPECT_THROW(primary.transaction(break_at_commit), db::StoreError);
  expect_equal();
  EXPECT_THAT(first_column(replica.database(), "SELECT name FROM jobs"), testing::ElementsAre("kept"));
}

TEST_F(Copy, ASnapshotHoldsItsMomentWhileThePrimaryWritesOn) {
  add_job("before");
  send();
  const db::Snapshot snapshot(primary.file());
  add_job("after");
  install(snapshot);
  EXPECT_EQ(replica.database().number("SELECT count(*) FROM jobs"), 1);
  expect_equal();
}

TEST_F(Copy, NeedsANewCopyOnceAChangeDoesNotFit) {
  add_job("a");
  send();
  replica.database().run("DELETE FROM jobs");
  primary.run("UPDATE jobs SET held = 1");
  EXPECT_THROW(send(), Error);
  EXPECT_EQ(replica.log_id(), "");
}

TEST_F(Copy, ADamagedCopyReplacesNothing) {
  add_job("a");
  send();
  replica.take_part_of_copy(0, std::string(8192, 'x'));
  EXPECT_THROW(replica.install_copy(8192, "other", 0, false), Error);
  expect_equal();
}

TEST_F(Copy, KeepsTheStateThatItReplacesIfAsked) {
  replica.database().run("INSERT INTO neighbours VALUES ('only here')");
  install(db::Snapshot(primary.file()), true);
  expect_equal();
  ASSERT_THAT(replaced_state_warnings(standby_folder.path()), testing::SizeIs(1));
  const std::string warning = replaced_state_warnings(standby_folder.path())[0];
  db::Database kept(warning.substr(0, warning.find(' ')) + "/scheduler.db", db::scheduler_schema(),
                    db::Durability::checkpoints);
  EXPECT_EQ(kept.number("SELECT count(*) FROM neighbours"), 1);
}

RC_GTEST_PROP(Log, PartsAndBase64ReadBack, (const std::vector<std::string>& parts)) {
  std::string bytes;
  for (const std::string& part : parts) db::append_part(bytes, part);
  RC_ASSERT(from_base64(to_base64(bytes)) == bytes);
  std::string_view rest =
      std::string_view(bytes).substr(0, *rc::gen::inRange<std::size_t>(0, bytes.size() + 1));
  for (std::size_t i = 0; const auto part = db::take_part(rest); ++i)
    RC_ASSERT(std::string(*part) == parts.at(i));
}

}  // namespace
}  // namespace blomers::standby
