// A queue that is too long to place whole: the window, the coarse plan, and tasks that end in their
// thousands.
#include <fmt/format.h>

#include <utility>

#include "core/random.hpp"
#include "planner/formats/pools/pools.hpp"
#include "scheduler/queue/methods/plan_explanation.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

using testing::Each;
using testing::Field;

class LongQueue : public RunningTasks {
 protected:
  LongQueue() { prepare(); }

  /// Four cores, and a window of a few dozen tasks.
  void prepare(int detailed_tasks = 200) {
    report_node("n1", 4);
    planning().configure({.threads = 1, .search_limit = 0s, .detailed_tasks = detailed_tasks});
  }

  void declare_pool(const std::string& text) {
    parts_->pool.set_file(
        std::make_shared<model::PoolFile>(formats::read_pool("<pool>" + text + "</pool>", "pool.xml")));
  }

  const queue::Schedule& settled() {
    time_.run_for(0.2s);
    return *planning().schedule();
  }

  queue::Schedule whole_plan() {
    PlanInputs inputs = planning().inputs();
    inputs.detailed_tasks.reset();
    inputs.timetable.adopt(std::make_shared<const queue::Schedule>());
    return inputs.plan(planning().schedule()->plan.origin, {.threads = 1, .stop = [] { return 1.0; }});
  }

  /// Every job's coarse end must be near that of a plan that places each task.
  void expect_true_ends(double tolerance) {
    const queue::Schedule& coarse = settled();
    ASSERT_FALSE(coarse.plan.blocks.empty());
    const queue::Schedule whole = whole_plan();
    for (const model::PlannedJob& job : whole.plan.jobs)
      EXPECT_NEAR(coarse.planned(job.id)->end.value() / job.end.value(), 1, tolerance) << job.name;
  }

  /// Ends each task at once, and gives the next orders.
  std::vector<orders::Order> run_orders(Attached& dispatcher, int count) {
    std::vector<orders::Order> orders;
    while (std::ssize(orders) < count) report(orders.emplace_back(next_order(dispatcher)), exited(0));
    return orders;
  }

  /// Gives the time that the queue's reservations take.
  Seconds time_to_empty() {
    const Timestamp begun = time_.utc();
    EXPECT_TRUE(time_.run_until([this] { return jobs().queue().jobs().empty(); }, 24h));
    return time_.utc() - begun;
  }

  std::string words_for(queue::JobId id, const std::string& task = "") {
    const queue::Schedule& schedule = settled();
    return explain::to_text(explain_planned_job(schedule, *queued(id), task, time_.utc()));
  }

  std::ptrdiff_t rows_in_state(queue::JobId id, const std::string& state) {
    return std::ranges::count(jobs().journal().runs(id), state, &db::RunRow::state);
  }
};

TEST_F(LongQueue, AMillionCopiesWithALongNameAreServedAndLetAnUrgentJobPass) {
  prepare(20'000);
  Attached& dispatcher = attach();
  const std::string name(990, 'n');
  const queue::JobId large = submit("<job name='large'><task name='" + name +
                                    "' count='999000' estimate='1m' command='true'/></job>");
  std::vector<orders::Order> first;
  while (first.size() < 4) first.push_back(next_order(dispatcher));
  EXPECT_EQ(model::base_name(first.front().task), name);
  const queue::Schedule& schedule = settled();
  EXPECT_LT(schedule.plan.placements.size(), 2100);
  EXPECT_EQ(std::ssize(schedule.plan.placements) + schedule.plan.blocks.at(0).tasks, 999'000);
  EXPECT_NEAR(schedule.planned(large)->end.value() / (999'000 * 15), 1, 0.01);

  const queue::JobId urgent = submit_command("urgent", "estimate='1m'", "priority='1'");
  settled();
  report(first.front(), exited(0));
  EXPECT_EQ(next_order(dispatcher).job, urgent);
}

TEST_F(LongQueue, CoarseEndsAllowForOrderWidthAndDependencies) {
  report_node("n2", 6);
  declare_pool("<node name='n2' speed='2'/>");
  submit("<job name='wide' priority='3'><task name='t' count='300' cores='2' estimate='5m'/></job>");
  submit(R"(<job name='stages' priority='2'><task name='a' count='500' estimate='2m'/>
            <task name='b' after='a' count='400' estimate='3m'/></job>)");
  submit(
      "<job name='after' priority='1'><after job='stages'/><task name='t' count='200' estimate='1m'/></job>");
  submit("<job name='late' start='+3d'><task name='t' count='300' estimate='1m'/></job>");
  expect_true_ends(0.05);
}

TEST_F(LongQueue, CoarseEndsAllowForLimitsAndResources) {
  report_node("n2", 12);
  declare_pool("<quota user='bob' cores='3'/><node name='n2'><resource name='fpga' amount='2'/></node>");
  submit("<job name='quota' priority='3'><task name='t' count='300' estimate='1m'/></job>", "bob");
  submit("<job name='limited' priority='2' max-running='2'><task name='t' count='300' estimate='1m'/></job>");
  submit(
      "<job name='fpga' priority='1'><task name='t' count='400' estimate='1m'><needs "
      "resource='fpga'/></task></job>");
  submit("<job name='rest'><task name='t' count='1500' estimate='1m'/></job>");
  expect_true_ends(0.06);
}

TEST_F(LongQueue, CoarseEndsAllowForAnOwnersHours) {
  declare_pool("<node name='n1'><owner hours='18:00-06:00 UTC'/></node>");
  submit("<job name='first' priority='1'><task name='t' count='300' estimate='5m'/></job>");
  submit("<job name='second'><task name='t' count='1200' estimate='5m'/></job>");
  expect_true_ends(0.06);
}

TEST_F(LongQueue, TheWindowMovesOnWithNoGapAndThePromisedEndHolds) {
  std::string file = "<jobs><job name='sweep'><task name='t' count='400' estimate='2s'/></job>";
  for (int job = 0; job < 100; ++job) file += reservation(fmt::format("j{}", job), "4s");
  submit(file + "</jobs>");
  const double promised = settled().plan.makespan;
  const Seconds took = time_to_empty();
  EXPECT_NEAR(took.count(), 300, 6);
  EXPECT_NEAR(promised, took.count(), 6);
}

TEST_F(LongQueue, AWorkflowEndsAboutAsSoonAsByAPlanOfAllOfIt) {
  report_node("n2", 8);
  declare_pool("<node name='n2' speed='2'/>");
  Random random(7);
  std::string file = "<job name='flow'>";
  for (int task = 0; task < 900; ++task) {
    const std::string after =
        task < 60 ? ""
                  : fmt::format("after='t{} t{}'", task - 1 - random.below(30), task - 31 - random.below(30));
    file += fmt::format("<task name='t{}' cores='{}' estimate='{}s' {}/>", task, 1 + random.below(3),
                        1 + random.below(30), after);
  }
  submit(file + "</job>");
  expect_true_ends(0.15);
  const double whole = whole_plan().plan.makespan;
  const double took = time_to_empty().count();
  EXPECT_LT(took, 1.05 * whole);
}

TEST_F(LongQueue, WorkThatCannotUseThePoolHidesNoneThatCan) {
  report_node("n1", 8);
  declare_pool("<resource name='licence' amount='1'/>");
  Attached& dispatcher = attach();
  submit_command("limited", "count='5000'", "priority='9' max-running='1'");
  submit(R"(<job name='licensed' priority='8'><task name='t' count='5000' command='true'>
            <needs resource='licence'/></task></job>)");
  submit(R"(<job name='staged' priority='7'><task name='a' command='true'/>
            <task name='b' after='a' count='5000' command='true'/></job>)");
  submit_command("too-wide", "count='5000' cores='9'", "priority='6'");
  submit_command("held", "count='5000'", "priority='5' hold='true'");
  submit_command("tomorrow", "count='5000'", "priority='4' start='+1d'");
  submit_command("no-dispatcher", "count='5000'", "priority='3'", "bob");
  const queue::JobId last = submit_command("last", "count='5000'");
  settled();
  EXPECT_EQ(dispatcher.received.orders.size(), 8);
  EXPECT_EQ(queued(last)->running(), 5);
}

TEST_F(LongQueue, ALowerPriorityWaitsHoweverOftenTheWindowMoves) {
  const queue::JobId low = submit_command("low", "count='500' cores='2' estimate='1h'");
  const queue::JobId high = submit_command("high", "count='500' estimate='1m'", "priority='1'");
  EXPECT_THAT(run_orders(attach(), 150), Each(Field(&orders::Order::job, high)));
  EXPECT_THAT(words_for(low), testing::ContainsRegex("starts in about .*waits for about 3[0-9][0-9] tasks"));
}

TEST_F(LongQueue, AnUrgentJobIsPlannedFirstWithNoSearchAndOneFarBackIsNotPlannedEarly) {
  submit("<job name='large'><task name='t' count='2000' estimate='10s'/></job>");
  const queue::JobId behind = submit("<job name='behind'><task name='t' cores='2' estimate='10s'/></job>");
  settled();
  const queue::JobId urgent = submit(reservation("urgent", "5s", "priority='1'"));
  EXPECT_NEAR(settled().planned(urgent)->start.value(), 10, 1);
  time_.run_for(20s);
  EXPECT_NEAR(settled().planned(behind)->start.value(), 4980, 100);
}

TEST_F(LongQueue, UsersShareThePool) {
  const queue::JobId anns = submit("<job name='a'><task name='t' count='2000' estimate='10s'/></job>");
  const queue::JobId bobs = submit("<job name='b'><task name='t' count='1000' estimate='10s'/></job>", "bob");
  EXPECT_NEAR(settled().planned(bobs)->end.value(), 5000, 250);
  time_.run_for(500s);
  EXPECT_NEAR(queued(anns)->done(), 100, 15);
  EXPECT_NEAR(queued(bobs)->done(), 100, 15);
}

TEST_F(LongQueue, ADeadlineMovesAJobAheadButNoSoonerThanItMust) {
  submit("<job name='large' priority='1'><task name='t' count='2000' estimate='10s'/></job>");
  const queue::JobId due =
      submit("<job name='due' deadline='+10m'><task name='t' count='40' estimate='10s'/></job>");
  EXPECT_EQ(settled().planned(due)->lateness, 0);
  time_.run_for(2min);
  EXPECT_FALSE(queued(due)->has_started());
  time_.run_for(8min);
  EXPECT_EQ(outcome_of(due), "done");
}

TEST_F(LongQueue, FarOffEndsFollowWhatIsLearned) {
  parts_->learning.configure({});
  report_node("n1", 1);
  Attached& dispatcher = attach();
  submit_command("first", "count='1000' estimate='1h'");
  const queue::JobId second = submit_command("second", "count='1000' estimate='1h'");
  for (int task = 0; task < 12; ++task) {
    const orders::Order order = next_order(dispatcher);
    const Timestamp started = time_.utc();
    time_.run_for(10s);
    report(order, {Outcome::exited, started, 10s, 10s, {}, 0});
  }
  const model::PlannedJob& planned = *settled().planned(second);
  EXPECT_EQ(planned.prediction.value().basis, model::Basis::runs);
  EXPECT_LT(planned.prediction->optimistic, 19'880);
  EXPECT_GT(planned.cautious_end, 19'880);
  EXPECT_NEAR(planned.prediction->expected, 19'880, 2000);
}

TEST_F(LongQueue, AJobThatFitsNowhereIsCountedWholeAndExplained) {
  const queue::JobId id = submit_command("a", "count='50000' cores='9'");
  EXPECT_EQ(settled().planned(id)->unplaced, 50'000);
  EXPECT_LT(settled().plan.unplaced.size(), 10);
  EXPECT_THAT(words_for(id),
              testing::AllOf(HasSubstr("has 50000 of its 50000 tasks unplaced"), HasSubstr("9 cores")));
  EXPECT_THROW(words_for(id, "t[50000]"), InputError);
}

TEST_F(LongQueue, EveryTaskOfRandomJobsRunsOnceAndInOrder) {
  Random random(18);
  std::string file = "<jobs>";
  int total = 0;
  for (int job = 0; job < 12; ++job) {
    file += fmt::format("<job name='j{}' priority='{}' max-running='{}'>", job, random.below(3),
                        1 + random.below(6));
    if (job > 0 && random.chance(0.3)) file += fmt::format("<after job='j{}'/>", random.below(job));
    for (int task = 0; task < 4; ++task) {
      const int count = 1 + static_cast<int>(random.below(16));
      total += count;
      file += fmt::format("<task name='t{}' count='{}' cores='{}' command='true' {}/>", task, count,
                          1 + random.below(3), task > 0 ? fmt::format("after='t{}'", task - 1) : "");
    }
    file += "</job>";
  }
  submit(file + "</jobs>");
  std::set<std::pair<queue::JobId, std::string>> seen;
  std::map<queue::JobId, std::string> stages;
  for (const orders::Order& order : run_orders(attach(), total)) {
    EXPECT_TRUE(seen.emplace(order.job, order.task).second);
    const std::string stage(model::base_name(order.task));
    EXPECT_LE(std::exchange(stages[order.job], stage), stage);
  }
  settled();
  EXPECT_THAT(jobs().queue().jobs(), IsEmpty());
}

TEST_F(LongQueue, CopiesGoOnOneByOneBehindTheirCounterparts) {
  Attached& dispatcher = attach();
  submit_command("first", "count='3000'");
  const queue::JobId second = submit(R"(<job name='second' priority='1'><after job='first' each='true'/>
                                        <task name='t' count='3000' command='true'/></job>)");
  const orders::Order order = next_order(dispatcher);
  report(order, exited(0));
  EXPECT_TRUE(queued(second)->ready(order.task));
  settled();
  run_orders(dispatcher, 8);
  EXPECT_EQ(queued(second)->state_of(order.task), queue::TaskState::done);
}

TEST_F(LongQueue, ThousandsOfSkippedTasksAreWrittenInSlicesThatACrashCannotLose) {
  const queue::JobId id = submit(R"(<job name='a'><task name='first' command='false'/>
                                    <task name='t' after='first' count='4500' command='true'/></job>)");
  report(next_order(attach()), exited(1));
  EXPECT_LT(rows_in_state(id, "skipped"), 4500);
  EXPECT_EQ(outcome_of(id), "unfinished");
  attached_.clear();
  crash_and_restart();
  settled();
  EXPECT_EQ(rows_in_state(id, "skipped"), 4500);
  EXPECT_EQ(outcome_of(id), "failed");
}

TEST_F(LongQueue, AMillionLongNamesAreSkippedAndRetriedWithNoRowForEach) {
  const queue::JobId id =
      submit("<job name='a'><task name='first' command='false'/><task name='" + std::string(990, 'n') +
             "' after='first' count='999000' command='true'/></job>");
  Attached& dispatcher = attach();
  report(next_order(dispatcher), exited(1));
  settled();
  EXPECT_EQ(jobs().journal().find(id).value().end.value().skipped, 999'000);
  EXPECT_EQ(jobs().journal().runs(id).size(), 1);
  EXPECT_EQ(retry(id), "");
  report(next_order(dispatcher), exited(0));
  EXPECT_EQ(next_order(dispatcher).task.front(), 'n');
}

TEST_F(LongQueue, CancellingThousandsOfCopiesIsAnsweredOnceAllIsOnDisk) {
  const queue::JobId id = submit(R"(<job name='a'><task name='other' command='true'/>
                                    <task name='t' count='3500' command='true'/></job>)");
  EXPECT_EQ(request(&PersistentQueue::cancel_tasks, id, std::vector<std::string>{"t"}), "");
  crash_and_restart();
  EXPECT_EQ(queued(id)->cancelled(), 3500);
  EXPECT_EQ(queued(id)->waiting(), 1);
}

}  // namespace
}  // namespace blomers::service
