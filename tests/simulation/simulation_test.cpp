// Small worlds whose outcomes can be worked out by hand, and what must hold in any world.
#include "simulation/simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "planner/baselines/algorithms.hpp"
#include "simulation/scenario_options.hpp"

namespace blomers::simulation {
namespace {

using Times = std::vector<double>;
constexpr double hour = 3600;

class World : public testing::Test {
 protected:
  void add_job(double time, int cores, double length, double estimate) {
    const model::Task task{
        .name = "run", .estimate = Seconds{estimate}, .cores = cores, .max_cores = cores, .command = "work"};
    scenario.submissions.push_back(
        {Seconds{time},
         {.name = std::to_string(scenario.submissions.size()), .user = "user", .tasks = {task}},
         {{Seconds{length}}}});
  }

  /// Runs it, and gives each job's start to the second, or -1.
  Times starts(std::string_view strategy) {
    Cluster cluster(scenario);
    ObservedPool observed_pool(scenario);
    outcome = simulate(cluster, observed_pool, parse_strategy(strategy), planning, 1);
    Times times;
    for (const JobTimes& job : outcome.jobs)
      times.push_back(std::round(job.start.value_or(Seconds{-1}).count()));
    return times;
  }

  double figure(Measure measure) const { return value_of(measure, outcome); }

  /// An owner who takes 60% from 09:00 to 17:00. The origin is a midnight.
  void add_working_days() {
    scenario.history = std::chrono::days{14};
    scenario.ceiling = 0.8;
    for (int sample = 0; sample < 288; ++sample)
      scenario.machines[0].outside.push_back(sample >= 9 * 12 && sample < 17 * 12 ? 0.6F : 0.0F);
  }

  Scenario scenario{.origin = from_unix_seconds(1'799'020'800), .machines = {parallel_computer(10)}};
  PlanningOptions planning{.policy = model::Policy::least_slowdown};
  Outcome outcome;
};

TEST_F(World, EasyBackfillsOnlyWhatLeavesTheFirstInLineAlone) {
  add_job(0, 6, 100, 100);
  add_job(1, 8, 100, 100);
  add_job(2, 4, 50, 200);  // would fit, but for its estimate
  add_job(3, 4, 90, 90);
  EXPECT_EQ(starts("easy:stated"), (Times{0, 100, 200, 3}));
  EXPECT_NEAR(figure(Measure::longest_wait), 198, 0.01);
  EXPECT_NEAR(figure(Measure::slowdown), (1 + 1.99 + 248.0 / 50 + 1) / 4, 1e-3);
  EXPECT_EQ(starts("easy:exact"), (Times{0, 100, 2, 200}));
  EXPECT_EQ(starts("fcfs:stated"), (Times{0, 100, 200, 200}));
}

TEST_F(World, ATaskRunsForItsTrueLengthWhateverItsEstimate) {
  add_job(0, 10, 500, 100);
  add_job(1, 10, 20, 1000);
  add_job(2, 10, 20, 1000);
  EXPECT_EQ(starts("easy:stated"), (Times{0, 500, 520}));
}

TEST_F(World, AFailureKillsATaskWhichStartsOverAfterTheRepair) {
  scenario.machines[0].outages = {{Seconds{60}, Seconds{300}}};
  add_job(0, 1, 100, 100);
  starts("memetic");
  EXPECT_EQ(outcome.killed_tasks, 1);
  EXPECT_NEAR(figure(Measure::makespan), 400, 0.01);
}

TEST_F(World, AJobThatNeverFitsIsCountedAndHoldsUpNoOther) {
  add_job(0, 11, 100, 100);
  add_job(5, 1, 100, 100);
  EXPECT_EQ(starts("fcfs"), (Times{-1, 5}));
  EXPECT_EQ(figure(Measure::unfinished), 1);
}

TEST_F(World, ACrowdedMachineSlowsItsTasks) {
  scenario.machines[0].outside = {0.5};
  add_job(0, 10, 1000, 1000);
  starts("fcfs:blind");
  EXPECT_NEAR(figure(Measure::makespan), 1500, 0.01);
  EXPECT_NEAR(figure(Measure::overload_time), 1500, 0.01);
  EXPECT_EQ(figure(Measure::overloads), 1);
}

TEST_F(World, AForecastKeepsALongTaskForTheEvening) {
  add_working_days();
  add_job(7 * hour, 6, 4 * hour, 4 * hour);
  EXPECT_EQ(starts("memetic:present"), Times{7 * hour});
  EXPECT_EQ(figure(Measure::overloads), 1);
  EXPECT_NEAR(starts("memetic").front(), 17.5 * hour, 0.6 * hour);
  EXPECT_EQ(figure(Measure::overloads), 0);
}

TEST_F(World, ACeilingAllowsForAnOwnerWhoComesEarlyButNotForOneBurst) {
  add_working_days();
  std::vector<float>& outside = scenario.machines[0].outside;
  const std::vector<float> day = outside;
  for (int more = 0; more < 20; ++more) outside.insert(outside.end(), day.begin(), day.end());
  const auto add_load = [&](double days_ago, double from) {
    std::fill_n(&outside[scenario.sample_at(Seconds{(from - 24 * days_ago) * hour})], 24, 0.6F);
  };
  add_job(4 * hour, 6, 4 * hour, 4 * hour);
  add_load(3, 7);
  EXPECT_EQ(starts("memetic"), Times{4 * hour});
  add_load(5, 7);
  EXPECT_GT(starts("memetic").front(), 17 * hour);
}

TEST_F(World, NoForecastSeesLoadThatIsYetToCome) {
  scenario.history = std::chrono::days{7};
  scenario.ceiling = 0.8;
  scenario.machines[0].outside.resize(scenario.sample_at(Seconds{5 * hour}), 0.05F);
  scenario.machines[0].outside.resize(scenario.sample_at(Seconds{100 * hour}), 0.9F);
  add_job(5 * hour + 1, 6, hour, hour);
  EXPECT_EQ(starts("memetic"), Times{5 * hour + 1});
}

TEST_F(World, NoEstimateSeesARunTimeThatIsYetToCome) {
  add_job(0, 10, 100, 100);
  add_job(1, 10, 900, 1000);
  add_job(2, 10, 15, 1000);
  const bool in_order = starts("memetic")[1] == 100;
  std::swap(scenario.submissions[1].lengths, scenario.submissions[2].lengths);
  EXPECT_EQ(starts("memetic")[1] == 100, in_order);
  std::swap(scenario.submissions[1].lengths, scenario.submissions[2].lengths);
  EXPECT_EQ(starts("memetic:exact"), (Times{0, 115, 100}));
}

TEST_F(World, NoAlgorithmStartsAJobEarlyOrOversubscribesTheComputer) {
  scenario = make_scenario({.workload = Workload::stream, .tasks = 30, .machines = 16, .demand = 1}, 3);
  planning.effort = 1;
  for (const planner::NamedAlgorithm& algorithm : planner::algorithms) {
    SCOPED_TRACE(algorithm.name);
    starts(algorithm.name);
    ASSERT_EQ(figure(Measure::unfinished), 0);
    EXPECT_EQ(figure(Measure::overloads), 0);
    for (std::size_t job = 0; job < outcome.jobs.size(); ++job) {
      const JobTimes& job_times = outcome.jobs[job];
      const Seconds start = job_times.start.value_or(Seconds{-1});
      EXPECT_GE(start, scenario.submissions[job].time);
      EXPECT_NEAR((job_times.end.value_or(start) - start).count(),
                  scenario.submissions[job].lengths[0][0].count(), 0.01);
    }
  }
}

}  // namespace
}  // namespace blomers::simulation
