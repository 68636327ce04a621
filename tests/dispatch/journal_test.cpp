// A job's journal lets each attempt be claimed once, whoever else writes to it and however it was cut off.
#include "dispatch/supervisor/records/journal.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <array>
#include <tuple>

#include "tests/support/folder.hpp"

namespace blomers::dispatch {
namespace {

using orders::Outcome;

orders::Order order_of(std::int64_t attempt) {
  return {.attempt = attempt, .folder = "1-a", .task = "t"};
}

const orders::Status running{.started = from_unix_seconds(5)};

TEST(Journal, GivesEachAttemptToOneOfSeveralSupervisors) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<bool, unsigned char, bool>>& steps) {
    const test::ScratchFolder folder;
    const Spool spool(folder.path());
    std::array<Journal, 2> journals{Journal(spool), Journal(spool)};
    std::map<int, bool> claimed;  // and whether it has ended
    for (const auto& [second, number, ends] : steps) {
      Journal& journal = journals.at(second ? 1 : 0);
      const orders::Order order = order_of(number % 16);
      if (const auto known = claimed.find(number % 16); known != claimed.end()) {
        RC_ASSERT(!journal.claim(order, running));
        RC_ASSERT(journal.find(order).value().status.ended() == known->second);
        continue;
      }
      RC_ASSERT(journal.claim(order, running));
      if (ends) journal.finish(order, {.outcome = Outcome::exited, .exit = 0});
      claimed[number % 16] = ends;
    }
  }));
}

TEST(Journal, ReadsAndGoesOnAfterBeingCutAtAnyByte) {
  const test::ScratchFolder folder;
  const Spool spool(folder.path());
  {
    Journal journal(spool);
    ASSERT_TRUE(journal.claim(order_of(1), running));
    journal.finish(order_of(1), {.outcome = Outcome::exited, .exit = 123});
  }
  const std::string whole = folder.read("1-a/records");
  for (std::size_t size = whole.find('\n') + 1; size <= whole.size(); ++size) {
    folder.write("1-a/records", whole.substr(0, size));
    ASSERT_TRUE(Journal(spool).claim(order_of(2), {Outcome::stopped}));
    Journal journal(spool);
    const Record record = journal.find(order_of(1)).value();
    EXPECT_EQ(record.orphaned, size < whole.size()) << size;
    EXPECT_EQ(record.status.exit, size < whole.size() ? std::nullopt : std::optional(123)) << size;
    EXPECT_EQ(journal.find(order_of(2)).value().status.outcome, Outcome::stopped) << size;
  }
}

TEST(Journal, CallsAnAttemptOfAnEarlierBootLost) {
  const test::ScratchFolder folder;
  folder.write("1-a/records",
               format_journal_line({"1", fingerprint(order_of(1)), 7, "earlier", running}) + '\n');
  const Spool spool(folder.path());
  EXPECT_EQ(Journal(spool).find(order_of(1)).value().status.outcome, Outcome::lost);
}

TEST(Spool, KnowsSinceWhenItsRecordsAreWhole) {
  const test::ScratchFolder folder;
  const Spool spool(folder / "spool");
  const std::string id = spool.id();
  const Timestamp before = system_clock().utc();
  spool.prepare("1-a");
  EXPECT_FALSE(spool.lost_records_since("1-a", before));
  std::filesystem::remove_all(spool.root() / "1-a");
  spool.prepare("1-a");
  spool.prepare("2-a");
  EXPECT_TRUE(spool.lost_records_since("1-a", before));
  EXPECT_FALSE(spool.lost_records_since("1-a", system_clock().utc() + Seconds{10}));
  EXPECT_FALSE(spool.lost_records_since("2-a", before));
  std::filesystem::remove_all(spool.root());
  spool.prepare("2-a");
  EXPECT_TRUE(spool.lost_records_since("2-a", before));
  EXPECT_EQ(spool.id(), id);
}

}  // namespace
}  // namespace blomers::dispatch
