#include "db/sqlite/database.hpp"

#include <gmock/gmock.h>

#include <array>

#include "tests/support/folder.hpp"

namespace blomers::db {
namespace {

constexpr std::array<std::string_view, 3> steps{"CREATE TABLE notes (text TEXT)",
                                                "ALTER TABLE notes ADD stars INTEGER DEFAULT 3", "NOT SQL"};

class Store : public testing::Test {
 protected:
  Database open(std::size_t version, std::int32_t kind = 7) const {
    return {folder / "notes.db", {kind, std::span(steps).first(version)}, Durability::checkpoints};
  }

  std::optional<StoreFault> refusal(std::size_t version, std::int32_t kind = 7) const {
    try {
      open(version, kind);
      return std::nullopt;
    } catch (const StoreError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("notes.db"));
      return error.fault();
    }
  }

  static std::string notes_in(Database&& database) {
    Statement row = database.query("SELECT group_concat(text) FROM notes");
    return row.next() ? row.text(0) : "";
  }

  test::ScratchFolder folder;
};

TEST_F(Store, KeepsItsRowsThroughAMigration) {
  const std::string text = "'); DROP TABLE notes; --";
  open(1).run("INSERT INTO notes VALUES (?)", text);
  Database newer = open(2);
  Statement row = newer.query("SELECT text, stars FROM notes");
  ASSERT_TRUE(row.next());
  EXPECT_EQ(row.text(0), text);
  EXPECT_EQ(row.integer(1), 3);
}

TEST_F(Store, StaysAtItsVersionIfAMigrationFails) {
  open(1).run("INSERT INTO notes VALUES ('a')");
  EXPECT_EQ(refusal(3), StoreFault::other);
  EXPECT_EQ(notes_in(open(1)), "a");
}

TEST_F(Store, LeavesANewerOrForeignFileAsItIs) {
  open(2);
  const std::string before = folder.read("notes.db");
  EXPECT_EQ(refusal(1), StoreFault::newer);
  EXPECT_EQ(refusal(2, 8), StoreFault::foreign);
  EXPECT_EQ(folder.read("notes.db"), before);
}

TEST_F(Store, SaysThatAFileIsDamaged) {
  folder.write("notes.db", std::string(4096, 'x'));
  EXPECT_EQ(refusal(1), StoreFault::damaged);
}

TEST_F(Store, UndoesAFailedInnerTransactionAlone) {
  Database database = open(1);
  const auto add_and_fail = [&] {
    database.run("INSERT INTO notes VALUES ('undone')");
    throw Error("no");
  };
  database.transaction([&] {
    database.run("INSERT INTO notes VALUES ('kept')");
    EXPECT_THROW(database.transaction(add_and_fail), Error);
  });
  EXPECT_THROW(database.transaction(add_and_fail), Error);
  EXPECT_EQ(notes_in(open(1)), "kept");
}

}  // namespace
}  // namespace blomers::db
