// The queue's rules for real commands, on a clock that the test sets.
#include <gmock/gmock.h>

#include "core/random.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/execution/own_use.hpp"
#include "scheduler/queue/state/attempt_result.hpp"
#include "scheduler/queue/state/eviction.hpp"
#include "scheduler/queue/state/task_starter.hpp"

namespace blomers::queue {
namespace {

using orders::Outcome;
using testing::ElementsAre;
using testing::IsEmpty;
using Names = std::vector<std::string>;

class Dispatching : public testing::Test {
 protected:
  QueuedJob& add(const std::string& tasks, const std::string& fields = "") {
    const auto id = static_cast<JobId>(queue_.jobs().size() + 1);
    model::Job job =
        formats::read_jobs("<job name='j" + std::to_string(id) + "' " + fields + ">" + tasks + "</job>",
                           "test", now_)
            .front();
    for (model::Task& task : job.tasks) task.command = "true";
    queue_.add({id, std::move(job), now_});
    return *queue_.find(id);
  }

  void plan() {
    schedule_ = std::make_shared<Schedule>(make_schedule(
        queue_, [&](auto) { return pool_; }, rules_, now_, nullptr, request_));
    starter_ = TaskStarter(schedule_, queue_);
  }

  Names admit() {
    Names started;
    for (const Transition& start : starter_.admit(queue_, now_)) started.push_back(start.task);
    return started;
  }

  TaskState end(QueuedJob& job, const std::string& task, int exit = 0, Outcome outcome = Outcome::exited) {
    return apply_attempt_result(job, task, {.outcome = outcome, .exit = exit}, now_).state;
  }

  /// Runs the job to its end, and gives the tasks that ran.
  Names run_failing(QueuedJob& job, const std::set<std::string>& failing) {
    Names ran;
    for (int round = 0; round < 50 && !job.finished(); ++round) {
      plan();
      for (const std::string& task : admit())
        end(job, ran.emplace_back(task), failing.contains(task) ? 1 : 0);
    }
    EXPECT_TRUE(job.finished());
    return ran;
  }

  void add_node(int cores = 1) {
    pool_.nodes.push_back(
        {.name = "n" + std::to_string(pool_.nodes.size() + 1), .total = {cores, gibibytes(4)}});
  }

  /// From now on estimates are guesses, and there is no time for a search.
  void doubt_estimates(double spread = 0.5) {
    rules_.revise = [spread](const QueuedJob& /*job*/, model::Job& planned) {
      for (model::Task& task : planned.tasks) task.own_spread = spread;
    };
    request_.stop = [] { return 1.0; };
  }

  void SetUp() override { add_node(); }

  Timestamp now_ = from_unix_seconds(1'800'000'000);
  model::Pool pool_;
  Queue queue_;
  Rules rules_;
  model::Request request_{.generations = 2};
  std::shared_ptr<const Schedule> schedule_;
  TaskStarter starter_;
  static bool any_task(JobId /*job*/, const std::string& /*copy*/) { return true; }
};

constexpr const char* loop_job =
    R"(<loop max="3" until="check"><task name="work"/><task name="check" after="work"/></loop>
  <task name="next" after="check"/><task name="tidy" after-end="next"/>)";

TEST_F(Dispatching, ALoopEndsWithItsFirstGoodCheck) {
  QueuedJob& job = add(loop_job);
  EXPECT_THAT(run_failing(job, {"check#1"}),
              ElementsAre("work#1", "check#1", "work#2", "check#2", "next", "tidy"));
  EXPECT_FALSE(job.has_fatal_failure());
  EXPECT_EQ(job.skipped(), 2);
}

TEST_F(Dispatching, AFailureInALoopStopsWhatFollowsIt) {
  QueuedJob& job = add(loop_job);
  EXPECT_THAT(run_failing(job, {"work#1"}), ElementsAre("work#1", "tidy"));
  EXPECT_TRUE(job.has_fatal_failure());
}

TEST_F(Dispatching, ALoopThatRunsOutOfRoundsFails) {
  QueuedJob& job = add(loop_job);
  EXPECT_THAT(run_failing(job, {"check#1", "check#2", "check#3"}), testing::Not(testing::Contains("next")));
  EXPECT_TRUE(job.has_fatal_failure());
}

TEST_F(Dispatching, AnEarlyEndStartsTheNextTaskWithNoNewPlanAndALateOneKeepsItsCore) {
  QueuedJob& job = add(R"(<task name="t" count="2" estimate="1m"/><task name="last" after="t"/>)");
  plan();
  const Names first = admit();
  ASSERT_EQ(first.size(), 1);
  end(job, first[0]);
  EXPECT_EQ(admit().size(), 1);
  now_ += Seconds{3600};
  EXPECT_THAT(admit(), IsEmpty());
}

TEST_F(Dispatching, NothingStartsEarlyIntoTheOwnersBusyHours) {
  pool_.nodes[0].total.cores = 2;
  pool_.nodes[0].forecast = {{now_ + Seconds{10}, {}}, {now_ + Seconds{600}, {1}}};
  add_node();
  QueuedJob& job = add(
      R"(<task name="a" estimate="10m"><needs node="n2"/></task><task name="b" after="a" cores="2" estimate="1h"/>)");
  plan();
  ASSERT_THAT(admit(), ElementsAre("a"));
  end(job, "a");
  EXPECT_THAT(admit(), IsEmpty());
  now_ = starter_.next_due().value();
  EXPECT_THAT(admit(), ElementsAre("b"));
}

TEST_F(Dispatching, AJobWithNoDispatcherKeepsNoRoomFromOthers) {
  add(R"(<task name="absent" count="5"/>)", "priority='9'");
  add(R"(<task name="present"/>)");
  queue_.find(1)->set_has_dispatcher(false);
  plan();
  EXPECT_THAT(admit(), ElementsAre("present"));
}

TEST_F(Dispatching, PausesDoubleWhileOtherWorkGoesOnAndMemoryGrows) {
  QueuedJob& job =
      add(R"(<task name="t" memory="1GiB" retries="2" backoff="10s"/><task name="then" after="t"/>)",
          "priority='1'");
  QueuedJob& other = add(R"(<task name="other" count="2"/>)");
  plan();
  ASSERT_THAT(admit(), ElementsAre("t"));
  for (const double pause : {10, 20}) {
    ASSERT_EQ(end(job, "t", 137, Outcome::memory_limit), TaskState::waiting);
    plan();
    end(other, admit().at(0));
    EXPECT_EQ(job.retry_state("t").not_before, now_ + Seconds{pause});
    now_ += Seconds{pause};
    plan();
    ASSERT_THAT(admit(), ElementsAre("t"));
  }
  EXPECT_EQ(schedule_->jobs[0].tasks[0].memory, gibibytes(4));
  EXPECT_EQ(end(job, "t", 1), TaskState::failed);
}

TEST_F(Dispatching, ATaskIsDrawnToTheNodeThatHasItsFile) {
  add_node();
  QueuedJob& job = add(R"(<task name="a"><needs node="n2"/><reads file="big" size="1GiB"/></task>
                          <task name="b" after="a"><reads file="big" size="1GiB"/></task>)");
  run_failing(job, {});
  EXPECT_EQ(job.outputs().at(1).node, "n2");
}

TEST_F(Dispatching, ATaskIsMovedOnlyIfStartingOverIsQuicker) {
  QueuedJob& job = add(R"(<task name="t" estimate="100s" restartable="true"/>)");
  plan();
  admit();
  add_node();
  pool_.nodes[0].speed = 0.2;
  queue::Run run = job.runs().at("t");
  run.end = now_ + Seconds{500};
  job.record("t", run);
  plan();
  EXPECT_TRUE(Evictions(queue_, *schedule_, now_).move(job, "t", Seconds{100}, 1));
  EXPECT_FALSE(Evictions(queue_, *schedule_, now_ + Seconds{400}).move(job, "t", Seconds{100}, 1));
}

TEST_F(Dispatching, PreemptionMustSaveMoreThanItLosesUnlessADeadlineIsAtStake) {
  add(R"(<task name="t" estimate="100s" restartable="true"/>)");
  plan();
  admit();
  now_ += Seconds{60};
  add(R"(<task name="u" estimate="5s"/>)", "priority='1'");
  plan();
  EXPECT_THAT(Evictions(queue_, *schedule_, now_).preempt(any_task), IsEmpty());
  add(R"(<task name="u" estimate="5s"/>)", "priority='1' deadline='+20s'");
  plan();
  EXPECT_EQ(Evictions(queue_, *schedule_, now_).preempt(any_task).size(), 1);
}

TEST_F(Dispatching, WhateverHappensEveryTaskEndsAndNoNodeIsOverfilled) {
  add_node(3);
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    Random random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random.unit() * limit); };
    std::string tasks;
    for (int task = 0; task < 10; ++task) {
      const std::array conditions{"after", "after-end", "after-failure", "after-no-failure"};
      tasks += "<task retries='1' count='2' name='t" + std::to_string(task) + "' cores='" +
               std::to_string(1 + below(3)) + "' ";
      if (task > 2) tasks += conditions[below(4)] + ("='t" + std::to_string(below(task))) + "'";
      tasks += "/>";
    }
    if (seed == 11) doubt_estimates();
    queue_ = {};
    QueuedJob& job = add(tasks);
    for (int step = 0; step < 500 && !job.finished(); ++step, now_ += Seconds{below(40)}) {
      if (step % 4 == 0) plan();
      admit();
      const FreeResources room(queue_, pool_, now_);
      for (const model::Node& node : pool_.nodes)
        ASSERT_LE(room.cores_held(node.name), node.total.cores) << seed;
      if (job.running() > 0)
        end(job, std::string(*job.running_tasks().begin()), below(2),
            below(6) == 0 ? Outcome::lost : Outcome::exited);
    }
    EXPECT_TRUE(job.finished()) << seed;
  }
}

TEST_F(Dispatching, WithGuessesACoreThatComesFreeTakesATaskPlannedElsewhere) {
  doubt_estimates();
  add_node();
  QueuedJob& job = add(R"(<task name="t" count="6" estimate="1m"/>)");
  plan();
  ASSERT_THAT(admit(), ElementsAre("t[0]", "t[1]"));
  for (const auto& [ended, next] :
       {std::pair{"t[0]", "t[2]"}, {"t[2]", "t[3]"}, {"t[3]", "t[4]"}, {"t[4]", "t[5]"}}) {
    now_ += Seconds{1};
    end(job, ended);
    EXPECT_THAT(admit(), ElementsAre(next));
  }
}

TEST_F(Dispatching, WithGuessesAnUrgentJobKeepsRoomForItsWideStage) {
  doubt_estimates();
  pool_.nodes[0].total.cores = 2;
  add(R"(<task name="long" count="2" estimate="1h"/><task name="short" estimate="10s"/>)");
  QueuedJob& urgent =
      add(R"(<task name="first" estimate="1m"/><task name="wide" after="first" cores="2"/>)", "priority='1'");
  plan();
  ASSERT_THAT(admit(), ElementsAre("first", "short"));
  end(*queue_.find(1), "short");
  end(urgent, "first");
  EXPECT_THAT(admit(), ElementsAre("wide"));
}

TEST_F(Dispatching, WithGuessesPausesAndHoldsAreKept) {
  doubt_estimates();
  QueuedJob& job = add(R"(<task name="t" retries="1" backoff="10s"/>)", "priority='1'");
  QueuedJob& other = add(R"(<task name="other" count="2"/>)");
  plan();
  ASSERT_THAT(admit(), ElementsAre("t"));
  end(job, "t", 1);
  ASSERT_THAT(admit(), ElementsAre("other[0]"));
  end(other, "other[0]");
  other.hold(true);
  EXPECT_THAT(admit(), IsEmpty());
  EXPECT_EQ(starter_.next_due(), now_ + Seconds{10});
  now_ += Seconds{10};
  EXPECT_THAT(admit(), ElementsAre("t"));
}

TEST(OwnUse, StaysAsLongAsItIsInTheAgentsMean) {
  const Instant start;
  service::OwnUseLog log;
  log.track("n1", start);
  log.add_cpu("n1", Seconds{120}, start + Seconds{60});
  log.note_memory("n1", gibibytes(1), start + Seconds{60});
  EXPECT_DOUBLE_EQ(log.summarise(start + Seconds{60}).at("n1").cores, 2);
  EXPECT_EQ(log.summarise(start + Seconds{300}).at("n1"), (nodes::OwnUse{0.4, gibibytes(1)}));
  EXPECT_EQ(log.summarise(start + Seconds{400}).at("n1"), nodes::OwnUse{});
  EXPECT_TRUE(log.empty());
}

}  // namespace
}  // namespace blomers::queue
