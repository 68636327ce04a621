// How a plan becomes rows, blocks, colours and words.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>

#include "gui/charts/colours.hpp"
#include "gui/model/tables/schedule.hpp"

namespace blomers::gui {
namespace {

SharedPlan share_plan(model::PlanRecord plan) {
  return std::make_shared<const model::PlanRecord>(std::move(plan));
}

SharedPlan film_plan() {
  return share_plan(
      {.origin = from_unix_seconds(1000),
       .makespan = 40,
       .nodes = {{"n10"}, {"n2", "", 16}, {"switch", "", 1, "unmeasured"}, {"filer", "", 8, "monitored"}},
       .jobs = {{.name = "film", .deadline = 35, .precedence = {{"encode", {"render"}}}}},
       .placements = {{"film", "render[0]", "n2", {}, 0, 10, 4},
                      {"film", "render[1]", "n2", {}, 0, 20, 4},
                      {"film", "render[2]", "n2", {}, 10, 30, 4},
                      {"film", "encode", "n2", {"n10"}, 30, 40}},
       .unplaced = {{"film", "bake[0]", {{}}}, {"film", "bake[1]", {{}}}}});
}

QStringList row_labels(const GanttLayout& layout) {
  QStringList labels;
  for (const GanttLayout::Row& row : layout.rows()) labels << row.label;
  return labels;
}

TEST(GanttLayout, MergesLikeTasksAndGivesLargeNodesTallRows) {
  GanttLayout layout(film_plan(), nullptr, Grouping::by_node);
  layout.fit(400, 15);
  ASSERT_EQ(row_labels(layout), (QStringList{"n2", "n10"}));
  EXPECT_GT(layout.rows()[0].height, 3 * layout.rows()[1].height);
  ASSERT_EQ(layout.rows()[0].blocks.size(), 2);
  const GanttLayout::Block& renders = layout.block_of(*layout.find("film", "render[1]"));
  EXPECT_EQ(labels_of(layout, renders), (QStringList{"film: render ×3", "render ×3", "render"}));
  EXPECT_EQ(renders.steps.front().share, (Span{0, 0.5}));
  EXPECT_EQ(renders.steps.back().share, (Span{0, 0.25}));
  EXPECT_EQ(layout.block_at(1025, layout.extent_of(renders, renders.steps.back()).from + 1, 0), &renders);
  EXPECT_EQ(layout.block_at(1025, layout.rows()[0].height / 2, 0), nullptr);
  EXPECT_EQ(block_rows(layout, renders, 0).size(), 3);

  const GanttLayout::Bar* const encode = layout.find("film", "encode");
  EXPECT_EQ(layout.predecessors_of(*encode), std::vector{layout.find("film", "render[2]")});
  EXPECT_EQ(layout.neighbour(&renders, 1, 0), &layout.block_of(*encode));
  EXPECT_EQ(layout.neighbour(&renders, 0, 1)->first().row, 1);
  EXPECT_TRUE(describe(layout, layout.block_of(*encode), 0).contains("ends 5s after the job's deadline"));
}

TEST(GanttLayout, GroupsByLocationAndByJob) {
  const GanttLayout by_location(film_plan(), nullptr, Grouping::by_location);
  ASSERT_EQ(by_location.rows().size(), 1);
  EXPECT_EQ(by_location.rows()[0].note, "17 cores");
  EXPECT_EQ(by_location.block_of(*by_location.find("film", "encode")).tasks, 1);
  const GanttLayout by_job(film_plan(), nullptr, Grouping::by_job);
  EXPECT_EQ(by_job.rows().at(0).cores, 8);
}

TEST(GanttLayout, GivesTheLargerOfTwoLargeLocationsTheTallerRow) {
  const model::PlanRecord plan{
      .nodes = {{"a", "hall", 16000}, {"b", "library", 300}},
      .placements = {{"film", "render[0]", "a", {}, 0, 10}, {"film", "render[1]", "b", {}, 0, 10}}};
  GanttLayout layout(std::make_shared<const model::PlanRecord>(plan), nullptr, Grouping::by_location);
  layout.fit(400, 15);
  ASSERT_EQ(row_labels(layout), (QStringList{"hall", "library"}));
  EXPECT_GT(layout.rows()[0].height, 3 * layout.rows()[1].height);
  EXPECT_LE(layout.height(), 400);
}

TEST(GanttLayout, DrawsEveryCoreSecondOnceAndNothingOnTopOfAnother) {
  EXPECT_TRUE(rc::check([] {
    model::PlanRecord plan{.nodes = {{"n", "", 1000}}};
    double core_seconds = 0;
    for (int task = *rc::gen::inRange(1, 60); task-- > 0;) {
      const double start = *rc::gen::inRange(0, 100);
      plan.placements.push_back({"job" + std::to_string(*rc::gen::inRange(0, 20)),
                                 *rc::gen::element<std::string>("a", "b") + '[' + std::to_string(task) + ']',
                                 "n",
                                 {},
                                 start,
                                 start + *rc::gen::inRange(1, 30),
                                 *rc::gen::inRange(1, 9)});
      core_seconds += (plan.placements.back().end - start) * plan.placements.back().cores;
    }
    const GanttLayout layout(share_plan(plan), nullptr, Grouping::by_node);
    std::vector<GanttLayout::Step> steps;
    for (const GanttLayout::Block& block : layout.rows().at(0).blocks) {
      for (const GanttLayout::Step& step : block.steps) {
        const auto overlap = [](Span a, Span b) {
          return std::min(a.to, b.to) - std::max(a.from, b.from) > 1e-9;
        };
        for (const GanttLayout::Step& other : steps)
          RC_ASSERT_FALSE(overlap(step.time, other.time) && overlap(step.share, other.share));
        core_seconds -= step.time.length() * step.share.length() * 1000;
        steps.push_back(step);
      }
    }
    RC_ASSERT(std::abs(core_seconds) < 1e-6);
  }));
}

TEST(GanttLayout, ColoursTheLargestJobsAndMergesTheOthers) {
  model::PlanRecord plan{.nodes = {{"n", "", 64}}};
  for (int job = 0; job < 30; ++job)
    plan.placements.push_back({"job" + std::to_string(job), "t", "n", {}, 0, 10.0 + job});
  const GanttLayout layout(share_plan(plan), nullptr, Grouping::by_node, {"job0"});
  EXPECT_EQ(layout.series().mid(0, 2), (QStringList{"job0", "job21"}));
  EXPECT_TRUE(layout.has_other_jobs());
  EXPECT_EQ(labels_of(layout, layout.rows().at(0).blocks.back()).front(), "20 tasks of other jobs");
}

TEST(GanttLayout, ShowsFarOffWorkInARowOfItsOwn) {
  model::PlanRecord plan = *film_plan();
  plan.makespan = 9000;
  plan.blocks = {
      {.job = "film", .task = "render", .tasks = 899'000, .start = 40, .end = 9000, .cores = 16.5}};
  const GanttLayout layout(share_plan(plan), nullptr, Grouping::by_node);
  EXPECT_EQ(row_labels(layout).front(), "Later work");
  EXPECT_EQ(labels_of(layout, layout.rows()[0].blocks[0]).front(), "film: render ×899000");
  EXPECT_EQ(layout.time(), (Span{1000, 1080}));
  EXPECT_TRUE(summarise(plan, 0).startsWith("1 job, 899004 tasks")) << summarise(plan, 0).toStdString();
}

TEST(GanttLayout, KeepsJobsOfOneNameApart) {
  const SharedPlan plan = share_plan(
      {.jobs = {{.name = "train", .user = "ann", .id = 2}, {.name = "train", .user = "bob", .id = 3}},
       .placements = {{"train", "t", "n1", {}, 0, 10, 1, false, 2},
                      {"train", "t", "n1", {}, 10, 30, 1, false, 3}}});
  const SharedPast past = std::make_shared<const std::vector<EndedTask>>(
      std::vector<EndedTask>{{{"train", "t", "n1", {}, -20, -10, 1, false, 1}}});
  const GanttLayout layout(plan, past, Grouping::by_job);
  EXPECT_EQ(row_labels(layout), (QStringList{"train #2", "train #3", "train #1"}));
  EXPECT_EQ(layout.time_of(layout.label_of({3, "train"})), (Span{10, 30}));
  EXPECT_EQ(layout.find("train #2", "t")->task->job_id, 2);
}

TEST(GanttLayout, PutsEndedTasksBeforeThePlan) {
  const SharedPast past = std::make_shared<const std::vector<EndedTask>>(
      std::vector<EndedTask>{{{"film", "cut", "n2", {}, 980, 990, 1, false, 2}, true},
                             {{"old", "t", "gone", {}, 10, 20, 1, false, 1}}});
  const GanttLayout layout(film_plan(), past, Grouping::by_node);
  EXPECT_EQ(layout.series(), (QStringList{"film", "old"}));
  EXPECT_EQ(layout.rows().front().note, "removed");
  EXPECT_EQ(layout.time(), (Span{980, 1040}));
  EXPECT_EQ(layout.time_of("old"), (Span{10, 20}));
  EXPECT_TRUE(describe(layout, layout.block_of(*layout.find("old", "t")), 0).contains("Done on gone"));
  EXPECT_EQ(plan_csv(layout).count("film,cut,failed,n2,"), 1);
  EXPECT_EQ(plan_csv(layout).count("film,encode,planned,"), 1);
}

TEST(Schedule, KeepsAJobsColourAndListsCopiesOnce) {
  EXPECT_EQ(job_colours({"film"}, {{"gone", 0}, {"film", 3}}, 8), (QHash<QString, int>{{"film", 3}}));
  EXPECT_EQ(unplaced_rows(*film_plan()).size(), 1);
}

TEST(Schedule, GivesNoTwoJobsNearColours) {
  for (int one = 0; one < GanttLayout::other_jobs; ++one) {
    for (int other = 0; other < one; ++other) {
      const QColor a = job_colour(one);
      const QColor b = job_colour(other);
      EXPECT_GT(std::hypot(a.red() - b.red(), a.green() - b.green(), a.blue() - b.blue()), 60)
          << one << ' ' << other;
    }
  }
}

}  // namespace
}  // namespace blomers::gui
