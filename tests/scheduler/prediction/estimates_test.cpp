#include "scheduler/prediction/estimates/estimates.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>

namespace blomers::prediction {
namespace {

using namespace std::chrono_literals;

/// One job on a node of speed 1, whose tasks the test starts and ends.
class OneJob : public testing::Test {
 protected:
  void queue_job(std::vector<model::Task> tasks, const std::string& user = "ann") {
    job_.emplace(++last_id_, model::Job{.name = "j", .user = user, .tasks = std::move(tasks)}, now_);
  }

  static model::Task command(const std::string& name, const std::string& text,
                             std::optional<Seconds> guess = {}) {
    return {.name = name,
            .estimate = guess.value_or(model::assumed_estimate),
            .command = text,
            .estimate_given = guess.has_value()};
  }

  static model::Task sweep_of_words(int count, std::optional<Seconds> guess = {}) {
    model::Task task = command("t", "convert $F", guess);
    task.count = count;
    task.sweep = {{"F"}};
    for (int i = 0; i < count; ++i)
      task.sweep[0].values.push_back(fmt::format("{:c}{:c}.png", 'a' + i / 26, 'a' + i % 26));
    return task;
  }

  static std::string copy(int number) { return fmt::format("t[{}]", number); }

  void has_run_for(const std::string& name, Seconds age) {
    job_->record(name, {queue::Run::State::running, {"n"}, 1, now_ - age, now_ + 1h});
  }

  void took(const std::string& name, Seconds time, Bytes peak = {}, int cores = 1) {
    const model::Task& task = *job_->task(name);
    run_times::Run run =
        TaskWork(job_->job(), task).run_of(model::copy_named(task, name).value(), cores, time).value();
    run.peak_memory = peak;
    learner_.learn(run);
    job_->record(name, {queue::Run::State::done, {"n"}, cores, now_ - time, now_});
  }

  /// Also revises the ends of the running tasks.
  std::vector<model::Task> planned() {
    const Estimates estimates(learner_, std::array<const queue::QueuedJob*, 1>{&*job_}, now_,
                              [this](const std::string&) { return &node_; });
    model::Job revised = job_->job();
    estimates.revise(*job_, revised);
    estimates.revise_ends(*job_);
    return revised.tasks;
  }

  Timestamp now_ = from_unix_seconds(1e9);
  model::Node node_{.name = "n"};
  run_times::Learner learner_;
  std::optional<queue::QueuedJob> job_;
  queue::JobId last_id_ = 0;
};

TEST_F(OneJob, EachCopyOfASweepGetsItsOwnEstimateAndAReservationKeepsIts) {
  queue_job({{.name = "t",
              .count = 4,
              .estimate = 1h,
              .max_cores = 2,
              .command = "solve",
              .sweep = {{"N", {"10", "20", "40", "50"}}}},
             {.name = "hold", .estimate = 1h}});
  took("t[0]", 10s);
  took("t[1]", 10s, {}, 2);
  took("t[2]", 40s);
  const std::vector<model::Task> tasks = planned();
  ASSERT_EQ(tasks[0].copy_estimates.size(), 4);
  EXPECT_NEAR(tasks[0].copy_estimates[3].count(), 50, 8);
  EXPECT_GT(tasks[0].own_spread, 0);
  EXPECT_EQ(tasks[1].estimate, 1h);
}

TEST_F(OneJob, AnEstimateIsNotCutByATimeLimitThatOnlyAFastNodeKeeps) {
  model::Task task = command("t", "solve");
  task.execution.time_limit = 100s;
  queue_job({task});
  EXPECT_EQ(planned()[0].estimate, 100s);
  took("t", 180s);
  queue_job({task});
  EXPECT_EQ(planned()[0].estimate, 180s);
}

TEST_F(OneJob, ATaskThatHasOverrunJoinsTheLongerRuns) {
  const model::Task task = command("t", "solve", 5s);
  queue_job({task});
  EXPECT_EQ(time_left(learner_, job_->job(), task, 0, 2, 10s), 0s);
  for (const Seconds time : {5s, 1000s, 5s}) {
    took("t", time);
    queue_job({task});
  }
  EXPECT_EQ(time_left(learner_, job_->job(), task, 0, 2, 10s), 490s);
  has_run_for("t", 20s);
  planned();
  EXPECT_NEAR((job_->runs().at("t").end - now_).count(), 980, 0.01);
}

TEST_F(OneJob, ASweepOverWordsLearnsFromTasksThatStillRunAtAnyScale) {
  for (const double scale : {0.5, 5000.0}) {
    learner_ = {};
    queue_job({sweep_of_words(200, 1h)});
    Random random(3);
    for (int i = 0; i < 100; ++i) {
      const Seconds time{scale * std::exp(0.7 * run_times::draw_normal(random))};
      time.count() < 1.3 * scale ? took(copy(i), time) : has_run_for(copy(i), Seconds{1.3 * scale});
    }
    // The mean is 1.28. That of the finished ones is 0.75.
    EXPECT_NEAR(planned()[0].estimate.count() / scale, 1.28, 0.2);
    for (const std::string& running : job_->running_tasks())
      EXPECT_NEAR((job_->runs().at(running).end - now_).count() / scale, 1, 0.5);
  }
}

TEST_F(OneJob, ARepeatRecallsEachInputWhereverItNowStands) {
  model::Task task = sweep_of_words(300);
  queue_job({task});
  for (int i = 0; i < 300; ++i) took(copy(i), Seconds{1 + i % 17});
  std::ranges::reverse(task.sweep[0].values);
  queue_job({task});
  const std::vector<Seconds> estimates = planned()[0].copy_estimates;
  ASSERT_EQ(estimates.size(), 300);
  for (int i = 0; i < 300; ++i) EXPECT_NEAR(estimates[299 - i].count(), 1 + i % 17, 0.01);
}

TEST_F(OneJob, TheSizesOfInputsOrderASweepAtOnceAndThenPredictIt) {
  model::Task task = sweep_of_words(40);
  for (int i = 0; i < 40; ++i) task.input_sizes.push_back(mebibytes(1 + i * 7 % 40));
  queue_job({task});
  EXPECT_GT(planned()[0].copy_estimates.at(5), planned()[0].copy_estimates.at(0));
  for (int i = 0; i < 6; ++i) took(copy(i), Seconds{3 * (1 + i * 7 % 40)});
  const std::vector<Seconds> estimates = planned()[0].copy_estimates;
  for (int i = 6; i < 40; ++i) EXPECT_NEAR(estimates.at(i).count() / (1 + i * 7 % 40), 3, 0.4) << i;
}

TEST_F(OneJob, AUsersPaddingCarriesToStagesThatHaveNotRunButNotToOtherUsers) {
  const auto later_stage = [&](const std::string& user, Seconds first_took) {
    queue_job({sweep_of_words(8, 300s), command("merge", "merge", 900s)}, user);
    EXPECT_EQ(planned()[1].estimate, 900s);
    for (int i = 0; i < 8; ++i) took(copy(i), first_took);
    return planned()[1].estimate;
  };
  EXPECT_NEAR(later_stage("ann", 100s).count(), 350, 80);
  EXPECT_EQ(later_stage("bob", 300s), 900s);
}

TEST_F(OneJob, CommandsThatDifferInWordsAreAlikeAndASlowSampleStaysSlow) {
  const std::array<std::string, 5> samples{"oak", "elm", "ash", "fir", "yew"};
  std::vector<model::Task> tasks;
  for (const std::string& sample : samples) {
    tasks.push_back(command("trim-" + sample, "./trim " + sample, 100s));
    tasks.push_back(command("align-" + sample, "./align " + sample, 100s));
    tasks.back().after = {{"trim-" + sample}};
  }
  queue_job(tasks);
  took("trim-oak", 10s);
  took("trim-elm", 40s);
  took("trim-ash", 20s);
  tasks = planned();
  EXPECT_NEAR(tasks[8].estimate.count(), 26, 8);
  EXPECT_GT(tasks[3].estimate, 1.5 * tasks[1].estimate);
}

TEST_F(OneJob, OneCommandThatServesTwoStagesIsLearnedApartForEach) {
  model::Task first = command("t", "./step", 10s);
  model::Task second = command("u", "./step", 1000s);
  first.count = second.count = 5;
  queue_job({first, second});
  for (int i = 0; i < 5; ++i) took(copy(i), 10s);
  EXPECT_EQ(planned()[1].estimate, 1000s);
}

TEST_F(OneJob, AnEstimateStandsUntilItIsOverrun) {
  queue_job({sweep_of_words(10, 100s)});
  has_run_for("t[0]", 90s);
  EXPECT_EQ(planned()[0].estimate, 100s);
  EXPECT_NEAR((job_->runs().at("t[0]").end - now_).count(), 10, 0.01);
  has_run_for("t[0]", 1000s);
  EXPECT_GE(planned()[0].estimate, 999s);
}

TEST_F(OneJob, TasksArePlannedOnTheMemoryThatTheirLikeUsed) {
  model::Task task = sweep_of_words(10);
  task.memory = mebibytes(48);
  queue_job({task});
  took("t[0]", 1s, mebibytes(52));
  EXPECT_EQ(planned()[0].memory, mebibytes(48));
  took("t[1]", 1s, mebibytes(410));
  EXPECT_EQ(planned()[0].memory, mebibytes(480));
  task.memory = gibibytes(1);
  queue_job({task});
  EXPECT_EQ(planned()[0].memory, gibibytes(1));
}

}  // namespace
}  // namespace blomers::prediction
