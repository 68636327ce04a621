// Permits, revocations and the limits of the agent's record of tasks.
#include "subagents/tasks/task_table.hpp"

#include <gmock/gmock.h>

#include "core/random.hpp"

namespace blomers::agent {
namespace {

using State = TaskEntry::State;
using testing::IsEmpty;
using testing::SizeIs;

class Tasks : public testing::Test {
 protected:
  Tasks() { table_.watch("s"); }

  std::vector<std::pair<TaskKey, TaskEntry>> changes() { return table_.take_changes("s", 1 << 20); }

  TaskTable table_{"first"};
  const TaskKey key_{"s", "ann", "1-a/1"};
};

TEST_F(Tasks, NoAttemptIsBothPermittedAndRevokedOrPermittedTwice) {
  Random random(1);
  std::vector<std::string> epochs;
  std::map<std::size_t, int> permits;
  std::set<std::size_t> revoked;
  for (int step = 0; step < 5000; ++step) {
    epochs.push_back(table_.epoch("s"));
    const std::size_t attempt = epochs.size() - 1 - random.below(std::min<std::size_t>(epochs.size(), 6));
    const TaskKey key{"s", "ann", std::to_string(attempt)};
    const int action = random.below(100);
    if (action < 70 && table_.permit(key, epochs[attempt], 1)) ++permits[attempt];
    if (action >= 70 && action < 96 && table_.revoke(key, epochs[attempt])) revoked.insert(attempt);
    if (action == 97) table_.supervisor_gone(1);
    if (action == 98) table_.watch("s");
    if (action == 99) (table_ = TaskTable(std::to_string(step))).watch("s");
  }
  EXPECT_GT(std::min(permits.size(), revoked.size()), 500);
  for (const auto& [attempt, count] : permits)
    EXPECT_TRUE(count == 1 && !revoked.contains(attempt)) << attempt;
}

TEST_F(Tasks, AWithdrawnPermitCanBeRevoked) {
  const std::string epoch = table_.epoch("s");
  ASSERT_TRUE(table_.permit(key_, epoch, 1));
  table_.withdraw("bob", key_.attempt, 1);
  table_.withdraw("ann", key_.attempt, 2);
  EXPECT_FALSE(table_.revoke(key_, epoch));
  table_.withdraw("ann", key_.attempt, 1);
  EXPECT_TRUE(table_.revoke(key_, epoch));
}

TEST_F(Tasks, AnEndIsKeptForItsOwnSchedulerUntilThatForgetsIt) {
  table_.record(key_, {.state = State::ended, .supervisor = 1});
  table_.record(key_, {.state = State::running, .supervisor = 1});
  table_.supervisor_gone(1);
  table_.watch("other");
  EXPECT_THAT(table_.take_changes("other", 1000), IsEmpty());
  EXPECT_EQ(changes().at(0).second.state, State::ended);
  EXPECT_THAT(changes(), IsEmpty());
  table_.watch("s");
  EXPECT_THAT(changes(), SizeIs(1));
  table_.forget(key_);
  table_.watch("s");
  EXPECT_THAT(changes(), IsEmpty());
}

TEST_F(Tasks, AnUnsupervisedTaskVanishesWithItsProcess) {
  table_.record(key_, {.state = State::running, .supervisor = 1, .pid = 7});
  table_.supervisor_gone(1);
  EXPECT_TRUE(table_.check_unsupervised([](int pid) { return pid == 7; }));
  EXPECT_EQ(changes().at(0).second.state, State::unsupervised);
  EXPECT_FALSE(table_.check_unsupervised([](int) { return false; }));
  EXPECT_EQ(changes().at(0).second.state, State::vanished);
}

TEST_F(Tasks, OneUsersFloodCostsOnlyThatUser) {
  const std::string epoch = table_.epoch("s");
  ASSERT_TRUE(table_.permit({"s", "eve", "kept"}, epoch, 2));
  for (int i = 0; i < 3000; ++i)
    table_.record({"nobody's", "eve", std::to_string(i)},
                  {.state = State::ended, .report = std::string(8000, ' ')});
  EXPECT_EQ(table_.find({"nobody's", "eve", "2999"}), nullptr);
  EXPECT_TRUE(table_.permit(key_, epoch, 1));
  table_.make_room("eve");
  EXPECT_EQ(table_.find({"nobody's", "eve", "0"}), nullptr);
  EXPECT_FALSE(table_.revoke({"s", "eve", "kept"}, epoch));
}

}  // namespace
}  // namespace blomers::agent
