// From files to a problem, a plan and its explanation.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "planner/explain/explanation.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/model/chunks.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"
#include "tests/planner/model/scene.hpp"

namespace blomers::model {
namespace {

using testing::ElementsAre;
using State = TaskProgress::State;

TEST(Reasons, NameWhatWasNotDeclaredOrDiffersInLetterCase) {
  const auto advice = [](const std::string& fields, const std::string& needs) {
    const Reason reason =
        Scene(
            "<job name='j'><task name='t' " + fields + ">" + needs + "</task></job>",
            "<node name='n1' site='Lyon'><software name='blender'/><resource name='fpga' amount='1'/></node>")
            .plan()
            .unplaced.at(0)
            .reasons.at(0);
    return describe(reason) + ": " + remedy(reason);
  };
  using testing::HasSubstr;
  EXPECT_THAT(advice("disk='1GiB'", ""),
              testing::AllOf(HasSubstr("n1 has none declared"), HasSubstr("<node disk=")));
  EXPECT_THAT(advice("", "<needs software='Blender'/>"), HasSubstr("did you mean \"blender\"?"));
  EXPECT_THAT(advice("", "<needs resource='FPGA'/>"), HasSubstr("did you mean \"fpga\"?"));
  EXPECT_THAT(advice("", "<needs site='lyon'/>"), HasSubstr("did you mean \"Lyon\"?"));
  EXPECT_THAT(advice("", "<needs node='N1'/>"), HasSubstr("did you mean \"n1\"?"));
  EXPECT_THAT(advice("", "<needs software='maya'/>"), HasSubstr("install maya"));
}

TEST(Reasons, LeadWithTheDecisiveOneAndLeaveOutNodesThatWouldFailAnyway) {
  const auto reasons_for = [](const std::string& fields, const std::string& needs = "") {
    const Scene scene("<job name='j'><task name='t' " + fields + ">" + needs + "</task></job>",
                      R"(<node name="a" cores="4" memory="8GiB"><software name="x"/></node>
      <node name="b" cores="4" memory="16GiB"/><node name="small" cores="2" memory="4GiB" drained="true"/>
      <node name="large" cores="4" memory="64GiB" drained="true"/>)");
    const PlanRecord plan = scene.plan();
    EXPECT_EQ(plan.unplaced.at(0).reasons.back().subject, "drained") << "the plan keeps every cause";
    std::vector<std::string> texts;
    for (const explain::Finding& finding :
         explain::explain_job(scene.jobs, scene.pool, plan, {.name = "j"}).findings)
      texts.push_back(finding.text);
    return texts;
  };
  EXPECT_THAT(reasons_for("memory='100GiB'"),
              ElementsAre("needs 100 GiB of memory, but 2 nodes (a, b) offer at most 16 GiB"));
  EXPECT_THAT(reasons_for("memory='32GiB'"),
              ElementsAre(testing::StartsWith("needs 32 GiB of memory"), "node large is drained"));
  EXPECT_THAT(reasons_for("memory='12GiB'", "<needs software='x'/>"),
              ElementsAre("needs the software x, which node b lacks",
                          "needs 12 GiB of memory, but node a offers 8 GiB"));
}

TEST(Explanations, CountDownFromThePresent) {
  const Scene scene("<job name='j' start='+10m'><task name='t' estimate='5m'/></job>", "<node name='n'/>");
  const PlanRecord plan = scene.plan();
  const auto summary_after = [&](double seconds) {
    return explain::explain_job(scene.jobs, scene.pool, plan, {.name = "j"}, "",
                                plan.origin + Seconds{seconds})
        .summary;
  };
  EXPECT_THAT(summary_after(240), testing::HasSubstr("starts in 6m, and ends in 11m"));
  EXPECT_THAT(summary_after(720), testing::HasSubstr("is running, and ends in 3m"));
}

TEST(Chunks, FollowTheirPublishedRules) {
  EXPECT_THAT(chunk_sizes({10, ChunkRule::fixed, 4}), ElementsAre(4, 4, 2));
  EXPECT_THAT(chunk_sizes({3, ChunkRule::self_scheduling}), ElementsAre(1, 1, 1));
  EXPECT_EQ(Chunks({10, ChunkRule::fixed, 4}).first_unit_of(2), 8);
  EXPECT_EQ(Chunks({5'000'000, ChunkRule::self_scheduling}).count(), max_tasks + 1);
  EXPECT_THAT(chunk_sizes({100, ChunkRule::guided, 0, 4}),
              ElementsAre(25, 19, 14, 11, 8, 6, 5, 3, 3, 2, 1, 1, 1, 1));
  EXPECT_THAT(chunk_sizes({1000, ChunkRule::trapezoid, 0, 4}),
              ElementsAre(125, 117, 109, 101, 93, 85, 77, 69, 61, 53, 45, 37, 28));
  EXPECT_THAT(chunk_sizes({20, ChunkRule::factoring, 0, 2}), ElementsAre(5, 5, 3, 3, 1, 1, 1, 1));
}

TEST(Chunks, CoverTheWorkAndNeverGrow) {
  EXPECT_TRUE(rc::check([] {
    const Division division{*rc::gen::inRange(1, 5000), static_cast<ChunkRule>(*rc::gen::inRange(0, 5)),
                            *rc::gen::inRange(0, 50), *rc::gen::inRange(1, 70)};
    const std::vector<std::int64_t> sizes = chunk_sizes(division);
    RC_ASSERT(std::reduce(sizes.begin(), sizes.end()) == division.units);
    RC_ASSERT(std::is_sorted(sizes.rbegin(), sizes.rend()) && sizes.back() > 0);
  }));
}

TEST(Chunks, StayOnceSettled) {
  Scene scene(
      "<job name='j'><task name='t' estimate='1h' cores='2'><divide units='100' rule='fixed'/></task></job>",
      "<node name='a' cores='8'/>");
  settle_chunks(scene.jobs[0], scene.pool);
  scene.pool.nodes[0].total.cores = 64;
  EXPECT_THAT(scene.named().task_names, ElementsAre("t[0]", "t[1]", "t[2]", "t[3]"));
  EXPECT_EQ(scene.named().problem.tasks[0].estimate, 900);
}

TEST(Hours, JoinAcrossMidnightAndTheWeek) {
  const WeeklyHours hours = WeeklyHours::parse("Mon-Fri 18:00 - 08:00; sat,sun UTC+01:00");
  std::vector<std::string> periods;
  for (const Period open :
       hours.open_periods({monday_noon + std::chrono::days{4}, monday_noon + std::chrono::days{8}})) {
    periods.push_back(format_timestamp(open.begin) + " " + format_timestamp(open.end));
  }
  EXPECT_THAT(periods, ElementsAre("2027-02-05T17:00:00Z 2027-02-07T23:00:00Z",
                                   "2027-02-08T17:00:00Z 2027-02-09T07:00:00Z"));
  EXPECT_EQ(WeeklyHours::parse("sun 20-02; mon 01-06").longest().count(), 10 * 3600);
  EXPECT_TRUE(WeeklyHours::parse("00:00-24:00").always());
  for (const char* bad : {"", "UTC", "18:00", "someday", "mon 8-9 tue 10-11"})
    EXPECT_THROW(WeeklyHours::parse(bad), InputError) << bad;
}

TEST(Problems, StagesCostTheSumOfTheirSizes) {
  const Problem problem = Scene(
                              "<job name='j'><task name='a' count='3000' estimate='1s'/><task name='b' "
                              "count='3000' after='a' estimate='2s'/></job>",
                              "<node name='n'/>")
                              .named()
                              .problem;
  EXPECT_EQ(problem.gates.size(), 1);
  EXPECT_EQ(problem.shapes.size(), 1);
  EXPECT_THAT(problem.tasks.back().after, ElementsAre(0));
}

TEST(Problems, WhatFitsNowhereHasAllItsReasonsAndTheRestIsPlanned) {
  const PlanRecord plan =
      Scene(
          R"(<job name="j" user="u"><task name="big" estimate="2h" cores="4" memory="9GiB" disk="1B">
      <needs software="x" version=">=2"/><needs resource="gpu"/><needs resource="key" amount="2"/><needs site="s"/><needs node="c"/></task>
      <task name="next" after="big" estimate="1s"/><task name="wide" nodes="2" estimate="1s"/><task name="fine" estimate="1s"/></job>)",
          R"(<node name="a" cores="2" memory="8GiB"><software name="x" version="1.9"/></node><resource name="key"/>
      <node name="b" drained="true"><owner users="v" hours="1-2"/></node>)")
          .plan();
  std::vector<std::string> reasons;
  for (const UnplacedTask& task : plan.unplaced) {
    reasons.push_back(task.task + ":");
    for (const Reason& reason : task.reasons) reasons.back().append(" ").append(kind_name(reason.kind));
  }
  EXPECT_THAT(
      reasons,
      ElementsAre(
          "big: pool_resource cores memory disk resource site node software version user hours unavailable",
          "next: predecessor", "wide: node_count user unavailable"));
  EXPECT_EQ(describe(plan.unplaced[0].reasons[2]),
            "needs 9 GiB of memory, but 2 nodes (a, b) offer at most 8 GiB");
  ASSERT_EQ(plan.placements.size(), 1);
  EXPECT_EQ(plan.placements[0].task, "fine");
  EXPECT_FALSE(plan.complete() || plan.jobs[0].end);
  EXPECT_EQ(Scene("<job name='j'><task name='t' estimate='1s'/></job>", "")
                .plan()
                .unplaced.at(0)
                .reasons.at(0)
                .kind,
            Reason::Kind::no_nodes);
}

TEST(Problems, ProgressCarriesOver) {
  Scene scene(
      R"(<job name="j"><task name="a" estimate="9s" output="100B"/><task name="b" count="2" estimate="9s"/>
      <task name="c" after="a" estimate="9s"><needs node="m"/></task></job>)",
      "<node name='n' drained='true'/><node name='m' cores='2'/><network within='1B/s'/>");
  const auto at = [](double seconds) { return monday_noon + Seconds{seconds}; };
  scene.situation.jobs[0] = {{"a", {State::done, {"n"}, 1, at(-50), at(-40)}},
                             {"b[0]", {State::running, {"n"}, 1, at(-4), at(5)}},
                             {"b[1]", {State::running, {"gone"}, 1, at(-4), at(5)}},
                             {"c", {State::promised, {"m"}, 1, at(60), at(69)}}};
  EXPECT_EQ(scene.named().earlier->placements.at(3).start, 60);
  const std::vector<PlacedTask> placed = scene.plan().placements;
  ASSERT_EQ(placed.size(), 3);
  EXPECT_TRUE(placed[0] == (PlacedTask{"j", "b[0]", "n", {}, -4, 5, 1, true}));
  EXPECT_TRUE(placed[1].node == "m" && !placed[1].running);
  EXPECT_EQ(placed[2].start, 60);  // the data of "a" left at -40 and takes 100 s
}

/// Checks the plan against the files' own terms, which the verifier never sees.
void check_by_names(const Scene& scene, const PlanRecord& plan) {
  const auto task_of = [&](const PlacedTask& place) -> const Task& {
    return *std::ranges::find(scene.jobs[0].tasks, base_name(place.task), &Task::name);
  };
  const auto node_of = [&](const PlacedTask& place) -> const Node& {
    return *std::ranges::find(scene.pool.nodes, place.node, &Node::name);
  };
  for (const PlacedTask& place : plan.placements) {
    const Task& task = task_of(place);
    const Node& node = node_of(place);
    const Timestamp start = monday_noon + Seconds{place.start + 0.001};
    const Timestamp end = monday_noon + Seconds{place.end - 0.001};
    const std::vector<Period> open = node.rules.hours.open_periods({start, end});
    RC_ASSERT((open.size() == 1 && open[0].begin <= start && open[0].end >= end));
    Sizes used;
    for (const PlacedTask& other : plan.placements) {
      if (other.node == place.node && other.start <= place.start && other.end > place.start + 0.001) {
        used = {used.cores + other.cores, used.memory + task_of(other).memory};
      }
      if (task.after.empty() || base_name(other.task) != task.after[0].task) continue;
      const double transfer =
          other.node == place.node
              ? 0
              : (task_of(other).output / *scene.pool.network.bandwidth(node.site, node_of(other).site))
                    .count();
      RC_ASSERT(place.start >= other.end + transfer - 0.001);
    }
    RC_ASSERT((used.cores <= offered(node).cores && used.memory <= offered(node).memory));
  }
}

TEST(Problems, RandomFilesGivePlansThatKeepTheirTerms) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    std::string nodes = "<network within='1MB/s' between='100kB/s'/>";
    for (int node = random.between(1, 4); node > 0; --node) {
      nodes += fmt::format(
          "<node name='n{}' site='s{}' cores='{}' memory='{}GiB' speed='{}'><owner share='{}%' {}/></node>",
          node, random.below(2), random.between(2, 8), random.between(2, 8), random.between(1, 3),
          random.between(50, 100), random.chance(0.4) ? "hours='mon-fri 18-08 UTC'" : "");
    }
    std::string tasks;
    std::size_t copies = 0;
    for (int task = 0; task < 4; ++task) {
      const int count = random.between(1, 3);
      copies += count;
      tasks += fmt::format(
          "<task name='t{}' count='{}' estimate='{}h' cores='{}-4' memory='{}GiB' output='{}MB' after='{}'/>",
          task, count, random.between(1, 20), random.between(1, 3), random.below(4), random.below(500),
          task > 0 && random.chance(0.7) ? fmt::format("t{}", random.below(task)) : "");
    }
    const Scene scene("<job name='j'>" + tasks + "</job>", nodes);
    const PlanRecord plan = scene.plan();
    RC_ASSERT(plan.placements.size() + plan.unplaced.size() == copies);
    RC_ASSERT(plan.unplaced.size() == scene.named().outline.unplaced.size());
    check_by_names(scene, plan);
    RC_ASSERT(!explain::explain_job(scene.jobs, scene.pool, plan, {.name = "j"}).findings.empty());
  }));
}

TEST(Explanations, GiveEachCauseOfAWaitWithItsNumbers) {
  const Scene busy(
      "<job name='j' start='+5s' deadline='+20s'><task name='t' count='2' estimate='10s' memory='3B'><needs "
      "resource='key'/></task></job>",
      "<node name='n' cores='4' memory='4B'/><resource name='key'/>");
  EXPECT_EQ(busy.finding("start")["start"], 5);
  EXPECT_EQ(busy.finding("late")["lateness"], 5);
  EXPECT_EQ(busy.finding("late")["soonest_end"], 15);
  EXPECT_EQ(busy.finding("busy_memory")["least_free"], 1);
  EXPECT_EQ(busy.finding("busy_pool_resource")["short_for"], 10);
  EXPECT_TRUE(busy.finding("busy_cores").empty());

  const Scene apart(
      "<job name='j'><task name='a' estimate='10s' output='30B'><needs node='n'/></task><task name='b' "
      "after='a' estimate='1s'><needs node='m'/></task></job>",
      "<node name='n'/><node name='m'><owner hours='13-14 UTC'/></node><network within='1B/s'/>");
  EXPECT_EQ(apart.finding("predecessor", "b")["predecessor_end"], 10);
  EXPECT_EQ(apart.finding("transfer")["wait"], 30);
  EXPECT_EQ(apart.finding("hours")["closed"], 3560);
  EXPECT_EQ(apart.finding("node", "b")["node_count"], 1);
  EXPECT_THROW(apart.finding("", "b[0]"), InputError);
}

}  // namespace
}  // namespace blomers::model
