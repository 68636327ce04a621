// The states of planning, under a search whose gains the test decides.
#include "planner/planner.hpp"
#include "tests/scheduler/logic/virtual_scheduler.hpp"

namespace blomers::service {
namespace {

class PlanningStates : public VirtualScheduler {
 protected:
  using enum Planning::State;

  PlanningStates() {
    planning().configure({.threads = 1, .search_limit = 20s});
    planning().search_with([this](Seconds span) {
      rounds_.push_back(span.count());
      return std::bind_front(&PlanningStates::search, this);
    });
    time_.run_for(1s);
  }

  /// Uses all its time. It gains by having first shown a worse plan.
  model::Plan search(const model::Problem& problem, const model::Request& asked) {
    model::Plan plan = planner::plan(problem, {.stop = [] { return 1.0; }});
    model::Plan first = plan;
    if (gains_-- > 0) first.placements.back().end += 1;
    asked.progress(first);
    while (asked.stop() < 1) continue;
    return plan;
  }

  bool reaches(Planning::State state) {
    return time_.run_until([&] { return planning().state() == state; });
  }

  queue::JobId submit_for_later(const std::string& name) {
    return submit(reservation(name, "1h", "start='+1h'"));
  }

  /// Whether the job is in the first schedule that a reader is given.
  bool is_read_as_planned(queue::JobId id) {
    std::optional<bool> planned;
    planning().when_current([&] { planned = planning().schedule()->planned(id) != nullptr; });
    EXPECT_TRUE(time_.run_until([&] { return planned.has_value(); }));
    return planned == true;
  }

  int gains_ = 0;
  std::vector<double> rounds_;  ///< their lengths, in seconds
};

TEST_F(PlanningStates, AChangeIsRepairedAndThenSearchedUntilALongRoundGainsNothing) {
  EXPECT_EQ(planning().state(), idle);
  const queue::JobId id = submit_for_later("a");
  ASSERT_TRUE(reaches(repairing));
  ASSERT_TRUE(reaches(searching));
  EXPECT_NE(planning().schedule()->planned(id), nullptr);
  const std::int64_t repaired = planning().revision();
  ASSERT_TRUE(reaches(idle));
  time_.run_for(30min);
  EXPECT_THAT(rounds_, ElementsAre(0.25, 0.5, 1, 2));
  EXPECT_EQ(planning().revision(), repaired);
}

TEST_F(PlanningStates, ALargePoolsFirstRoundIsLongerAndOutlastsATaskThatEndsEarly) {
  for (int node = 2; node <= 800; ++node) report_node("n" + std::to_string(node));
  time_.run_for(1min);
  submit("<job name='a' start='+1h'><task name='t' count='5000' estimate='1h'/></job>");
  ASSERT_TRUE(reaches(searching));
  planning().tasks_progressed(false);
  EXPECT_EQ(planning().state(), searching);
  time_.run_for(10ms);
  ASSERT_FALSE(rounds_.empty());
  EXPECT_NEAR(rounds_.front(), 0.6, 1e-6);
}

TEST_F(PlanningStates, ASearchThatKeepsGainingStopsAtItsLimit) {
  gains_ = 1000;
  submit_for_later("a");
  time_.run_for(5min);
  EXPECT_THAT(rounds_, ElementsAre(0.25, 0.5, 1, 2, 4, 4, 4, 4, 4));
  EXPECT_EQ(planning().progress().size(), 10);
}

TEST_F(PlanningStates, ABetterPlanComesIntoForceAtItsOrigin) {
  gains_ = 1;
  submit_for_later("a");
  ASSERT_TRUE(reaches(awaiting_origin));
  const Timestamp found = time_.utc();
  const std::int64_t repaired = planning().revision();
  ASSERT_TRUE(time_.run_until([&] { return planning().revision() > repaired; }));
  EXPECT_GT(planning().schedule()->plan.origin, found);
  EXPECT_NEAR((planning().schedule()->plan.origin - time_.utc()).count(), 0, 1e-3);
}

TEST_F(PlanningStates, RepairsPauseDuringABurstOfChangesAndThenCatchUp) {
  time_.worker_delay = 10ms;
  const std::int64_t before = planning().revision();
  queue::JobId last = 0;
  for (int i = 0; i < 500; ++i, time_.run_for(1ms)) last = submit_for_later("j" + std::to_string(i));
  EXPECT_THAT(planning().revision() - before, testing::AllOf(testing::Ge(8), testing::Le(12)));
  time_.run_for(70ms);
  EXPECT_NE(planning().schedule()->planned(last), nullptr);
}

TEST_F(PlanningStates, AReaderEndsThePauseInABurstOfChanges) {
  time_.worker_delay = 10ms;
  const std::int64_t before = planning().revision();
  queue::JobId last = 0;
  for (int i = 0; planning().revision() == before; ++i, time_.run_for(1ms))
    last = submit_for_later("j" + std::to_string(i));
  ASSERT_EQ(planning().state(), idle);
  const Timestamp asked = time_.utc();
  EXPECT_TRUE(is_read_as_planned(last));
  EXPECT_LT(time_.utc() - asked, 15ms);
}

TEST_F(PlanningStates, AChangeAbandonsARoundAndItsResult) {
  gains_ = 1;
  submit_for_later("a");
  ASSERT_TRUE(reaches(awaiting_origin));
  const std::int64_t repaired = planning().revision();
  const queue::JobId id = submit_for_later("b");
  EXPECT_EQ(planning().state(), idle);
  time_.run_for(1min);
  EXPECT_EQ(planning().revision(), repaired + 1);
  EXPECT_NE(planning().schedule()->planned(id), nullptr);
}

TEST_F(PlanningStates, AReaderWaitsForAChangeThatCameDuringARepair) {
  submit_for_later("a");
  ASSERT_TRUE(reaches(repairing));
  EXPECT_TRUE(is_read_as_planned(submit_for_later("b")));
}

TEST_F(PlanningStates, ANodeThatComesDuringARepairIsPlannedBeforeAnySearch) {
  submit_for_later("a");
  ASSERT_TRUE(reaches(repairing));
  report_node("n2");
  std::size_t nodes_read = 0;
  planning().when_current([&] { nodes_read = planning().schedule()->pool.nodes.size(); });
  ASSERT_TRUE(reaches(searching));
  EXPECT_EQ(nodes_read, 2);
}

TEST_F(PlanningStates, DriftIsGatheredForASecondAndSearchedBriefly) {
  submit_for_later("a");
  time_.run_for(1min);
  rounds_.clear();
  const std::int64_t before = planning().revision();
  for (int change = 0; change < 9; ++change) {
    planning().pool_changed(nodes::Change::drift);
    time_.run_for(0.1s);
  }
  EXPECT_EQ(planning().revision(), before);
  time_.run_for(1min);
  EXPECT_EQ(planning().revision(), before + 1);
  EXPECT_THAT(rounds_, ElementsAre(0.25));
}

TEST_F(PlanningStates, AStreamOfTasksThatEndAsPlannedBringsFewRepairsAndNoSearch) {
  const std::int64_t before = planning().revision();
  for (int task = 0; task < 1000; ++task) {
    planning().tasks_progressed(true);
    time_.run_for(1ms);
  }
  // At most two in 50 ms: one after the pause, and one for what happened during that repair.
  EXPECT_THAT(planning().revision() - before, testing::AllOf(testing::Ge(10), testing::Le(42)));
  EXPECT_THAT(rounds_, IsEmpty());
}

TEST_F(PlanningStates, TasksThatDoNotEndAsPlannedAreSearchedLessOftenWhileThatGainsNothing) {
  submit_for_later("a");
  const auto rounds_in_a_minute = [&] {
    rounds_.clear();
    for (int task = 0; task < 600; ++task) {
      planning().tasks_progressed(false);
      time_.run_for(0.1s);
    }
    return std::ssize(rounds_);
  };
  EXPECT_THAT(rounds_in_a_minute(), testing::AllOf(testing::Ge(14), testing::Le(18)));
  gains_ = 1000;
  EXPECT_GT(rounds_in_a_minute(), 50);
}

TEST_F(PlanningStates, WorkDoesNotWaitForASearchThatIsLate) {
  const queue::JobId id = submit(reservation("a", "1s", "start='+1s'"));
  ASSERT_TRUE(reaches(repairing));
  time_.worker_delay = 1h;
  time_.run_for(10s);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(PlanningStates, ThePlanFollowsThePresentWhileACommandHasNoDispatcher) {
  submit("<job name='a'><task name='t'><command>true</command></task></job>");
  time_.run_for(10min);
  EXPECT_LT((time_.utc() - planning().schedule()->plan.origin).count(), 11);
}

TEST_F(PlanningStates, AClockThatIsSetForwardIsNoticed) {
  const queue::JobId id = submit_for_later("a");
  time_.run_for(1min);
  time_.step_utc(3h);
  time_.run_for(11s);
  EXPECT_EQ(outcome_of(id), "done");
}

}  // namespace
}  // namespace blomers::service
