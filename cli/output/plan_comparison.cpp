#include "cli/output/plan_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/plan_progress.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/formats/plans/series.hpp"

namespace blomers::cli {
namespace {

struct Score {
  std::string algorithm;
  double makespan = 0;
  double mean_end = 0;  ///< of the jobs that have one
  std::size_t late_jobs = 0;
  std::size_t unplaced = 0;
  std::size_t nodes = 0;
  Seconds time{0};
  bool cut_short = false;
};

Score score_of(const model::PlanRecord& plan) {
  Score score{.algorithm = plan.algorithm,
              .makespan = plan.makespan,
              .unplaced = plan.unplaced.size(),
              .nodes = formats::placements_by_node(plan).size()};
  int ended = 0;
  for (const model::PlannedJob& job : plan.jobs) {
    if (job.lateness > 0) ++score.late_jobs;
    if (job.end) score.mean_end += (*job.end - score.mean_end) / ++ended;
  }
  return score;
}

void print_scores(const std::vector<Score>& scores, double bound, const Session& session) {
  Json json{{"lower_bound", bound}};
  Table table({"ALGORITHM", ">MAKESPAN", ">SECONDS", ">OVER BOUND", ">MEAN JOB END", ">LATE", ">UNPLACED",
               ">NODES", ">TOOK", ""});
  for (const Score& score : scores) {
    json["algorithms"].push_back({{"algorithm", score.algorithm},
                                  {"makespan", score.makespan},
                                  {"mean_job_end", score.mean_end},
                                  {"late_jobs", score.late_jobs},
                                  {"unplaced_tasks", score.unplaced},
                                  {"nodes_used", score.nodes},
                                  {"planning_seconds", score.time.count()},
                                  {"cut_short", score.cut_short}});
    table.add({score.algorithm, format_duration(Seconds{score.makespan}),
               fmt::format("{:.1f}", score.makespan),
               bound > 0 ? fmt::format("{:.2f}%", 100 * (score.makespan / bound - 1)) : "-",
               format_duration(Seconds{score.mean_end}), std::to_string(score.late_jobs),
               std::to_string(score.unplaced), std::to_string(score.nodes), format_duration(score.time),
               score.cut_short ? "cut short" : ""});
  }
  if (!session.print_if_json(json))
    fmt::print("{}\nNo plan can end in under {:.1f} seconds.\n", table.to_string(), bound);
}

}  // namespace

model::PlanRecord compare_algorithms(const PlanMaker& make_plan, std::optional<Instant> deadline,
                                     model::Algorithm chosen, const Session& session) {
  // The two searches use whatever time they get, so they go last and share what the heuristics leave.
  auto order = planner::algorithms;
  const auto searches = [](const planner::NamedAlgorithm& each) {
    return each.algorithm == model::Algorithm::memetic || each.algorithm == model::Algorithm::annealing;
  };
  std::ranges::stable_sort(order, {}, searches);

  std::vector<Score> scores;
  model::PlanRecord result;
  double bound = 0;
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    const Instant start = system_clock().monotonic();
    std::optional<Instant> until;
    if (deadline)
      until = start + (*deadline - start) / std::min(4.0, static_cast<double>(order.size() - turn));
    model::PlanRecord plan = make_plan(order[turn].algorithm, until);
    const Instant end = system_clock().monotonic();
    scores.push_back(score_of(plan));
    scores.back().time = end - start;
    scores.back().cut_short = interrupted() || (until && end >= *until && !searches(order[turn]));
    bound = std::max(bound, plan.lower_bound);
    if (order[turn].algorithm == chosen) result = std::move(plan);
  }
  std::ranges::stable_sort(scores, {},
                           [](const Score& score) { return std::pair(score.unplaced, score.makespan); });
  for (const Score& score : scores) bound = std::min(bound, score.makespan);
  print_scores(scores, bound, session);
  return result;
}

}  // namespace blomers::cli
