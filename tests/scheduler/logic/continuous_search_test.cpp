// The real search in the service, while the queue keeps changing.
#include <fmt/format.h>

#include <numeric>

#include "core/random.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/planner.hpp"
#include "scheduler/queue/state/search_memory.hpp"
#include "tests/scheduler/logic/virtual_scheduler.hpp"

namespace blomers::service {
namespace {

class ContinuousSearch : public VirtualScheduler {
 protected:
  static constexpr int machines = 8;

  ContinuousSearch() {
    planning().configure({.threads = 1, .search_limit = 20s});
    planning().search_with([this](Seconds) { return std::bind_front(&ContinuousSearch::search, this); });
    for (int node = 2; node <= machines; ++node) report_node(fmt::format("n{}", node));
    report_node("spare", 4);
    time_.run_for(1s);
  }

  model::Plan search(const model::Problem& problem, model::Request request) {
    model::SearchState unused;
    if (!carries_population_) request.state = &unused;
    model::Plan plan = planner::plan(problem, request);
    ages_.push_back(request.state->islands.empty() ? 0 : request.state->islands.front().age);
    return plan;
  }

  /// A job shop of several hours, as one job.
  queue::JobId submit_shop(std::uint64_t seed, int chains = 10) {
    Random random(seed);
    std::vector<int> route(machines);
    std::iota(route.begin(), route.end(), 1);
    std::string tasks;
    for (int task = 0; task < chains * machines; ++task) {
      const int step = task % machines;
      if (step == 0) random.shuffle(route);
      tasks += fmt::format("<task name='t{}' estimate='{}m' {}><needs node='n{}'/></task>", task,
                           random.between(1, 99), step == 0 ? "" : fmt::format("after='t{}'", task - 1),
                           route[step]);
    }
    return submit(fmt::format("<job name='shop{}'>{}</job>", seed, tasks));
  }

  /// Another user's small jobs, four a second, so that each one cuts a round short.
  void submit_stream(int jobs) {
    for (int job = 0; job < jobs; ++job) {
      const Instant next = time_.monotonic() + 0.25s;
      submit(
          fmt::format("<job name='small{}'><task name='t' estimate='0.6s'><needs node='spare'/></task></job>",
                      ++small_jobs_),
          "bob");
      time_.run_for(next - time_.monotonic());
    }
  }

  Seconds time_left(queue::JobId id) {
    EXPECT_TRUE(time_.run_until([&] { return planning().schedule()->planned(id) != nullptr; }));
    const model::PlanRecord& plan = planning().schedule()->plan;
    return plan.origin + Seconds{plan.makespan} - time_.utc();
  }

  int small_jobs_ = 0;
  bool carries_population_ = true;
  std::vector<std::int64_t> ages_;  ///< of the population, after each round
};

TEST_F(ContinuousSearch, AQueueThatGetsFourJobsASecondIsStillSearched) {
  const queue::JobId id = submit_shop(1);
  const Seconds repaired = time_left(id);

  carries_population_ = false;
  submit_stream(12);
  EXPECT_GT(time_left(id), 0.999 * repaired);

  carries_population_ = true;
  ages_.clear();
  submit_stream(40);
  EXPECT_LT(time_left(id), 0.9 * repaired);
  EXPECT_TRUE(std::ranges::is_sorted(ages_));
  EXPECT_GT(ages_.back(), 5 * ages_.front());
}

TEST_F(ContinuousSearch, ThePopulationOutlivesChangesOfThePoolButNotOfMostOfTheWork) {
  submit_shop(1);
  submit_stream(12);
  const std::int64_t age = ages_.back();
  report_node("a-first-by-name", 2);
  planning().pool_changed(nodes::Change::drift);
  planning().tasks_progressed(false);
  submit_stream(4);
  EXPECT_GT(ages_.back(), age);

  submit_shop(2, 15);
  submit_stream(1);
  EXPECT_LT(ages_.back(), age);
}

TEST_F(ContinuousSearch, ShortTasksThatLeaveNothingToGainAreNotSearched) {
  submit(R"(<job name='short'>
      <task name='a' estimate='0.07s' count='61'/><task name='b' estimate='0.11s' count='59'/></job>)");
  for (int end = 0; end < 20; ++end) {
    planning().tasks_progressed(false);
    time_.run_for(0.1s);
  }
  EXPECT_THAT(ages_, testing::AllOf(testing::Not(IsEmpty()), testing::Each(0)));
}

model::NamedProblem problem_of(const std::string& jobs, const std::string& nodes) {
  const model::Situation situation{from_unix_seconds(1'800'000'000)};
  return model::make_problem(formats::read_jobs("<job name='j'>" + jobs + "</job>", "jobs", situation.origin),
                             model::make_pool(formats::read_pool("<pool>" + nodes + "</pool>", "pool")),
                             situation);
}

TEST(SearchMemory, FindsTasksAndNodesByNameAndGivesAGainOnce) {
  const model::NamedProblem before =
      problem_of("<task name='a' estimate='9s'/><task name='b' estimate='9s'/><task name='c' estimate='1s'/>",
                 "<node name='x' cores='1'/><node name='y' cores='1'/><node name='z' cores='1'/>");
  const model::Plan plan{.placements = {{.node = 2, .start = 5}, {.node = 0}, {.node = 1}}};
  queue::SearchMemory memory;
  memory.remember(before, {plan, {{.population = {plan}, .age = 7}}}, true);

  const model::NamedProblem after = problem_of(
      "<task name='new' estimate='1s'/><task name='a' estimate='9s'/><task name='b' estimate='9s'/>"
      "<task name='c' estimate='1s' nodes='2'/>",
      "<node name='y' cores='1'/><node name='z' cores='1'/>");
  const model::SearchState state = memory.recall(after);
  ASSERT_EQ(state.islands.size(), 1U);
  EXPECT_EQ(state.islands[0].age, 7);
  const std::vector<model::Placement> expected{{}, {.node = 1, .start = 5}, {}, {}};
  EXPECT_EQ(state.islands[0].population.at(0).placements, expected);
  EXPECT_EQ(memory.take_gain(after).best.placements, expected);
  EXPECT_THAT(memory.take_gain(after).best.placements, IsEmpty());
}

}  // namespace
}  // namespace blomers::service
