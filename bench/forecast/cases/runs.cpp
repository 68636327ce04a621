#include "bench/forecast/cases/runs.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "bench/forecast/cases/normal.hpp"
#include "core/text.hpp"
#include "scheduler/prediction/run_times/speed_model.hpp"

namespace blomers::bench {
namespace {

double accuracy_of(Seconds estimate, Seconds run) {
  return estimate == run ? 1 : std::min(estimate, run) / std::max(estimate, run);
}

class Scorer {
 public:
  void judge(const run_times::Run& run, const run_times::Estimate& estimate, double speed) {
    const std::vector<Seconds>& earlier = times_[run.work.user];
    const Seconds own = run.work.guess.value_or(run_times::Learner::default_estimate);
    const Seconds last_two = earlier.size() < 2 ? own : (earlier.back() + earlier[earlier.size() - 2]) / 2;
    sums_.accuracy += accuracy_of(estimate.expected / speed, run.took);
    sums_.within_cautious += run.took <= estimate.cautious / speed ? 1 : 0;
    sums_.last_two += accuracy_of(std::min(last_two, run.work.limit.value_or(last_two)), run.took);
    sums_.users_own += accuracy_of(own, run.took);
    ++count_;
  }
  void note_end(const run_times::Run& run) { times_[run.work.user].push_back(run.took); }
  RunTimeScore score() const {
    return {sums_.accuracy / count_, sums_.within_cautious / count_, sums_.last_two / count_,
            sums_.users_own / count_};
  }

 private:
  std::map<std::string, std::vector<Seconds>> times_;
  RunTimeScore sums_;
  double count_ = 0;
};

/// Without its node and its noise.
run_times::Run sweep_task(SweepKind kind, int index) {
  run_times::Run run{{.user = "u", .command = "solve"}, "", Seconds{300}};
  if (kind == SweepKind::seeds) run.work.parameters["SEED"] = std::to_string(index + 1);
  if (kind == SweepKind::alike || kind == SweepKind::seeds) return run;
  const int size = 100 + 25 * (index / 4);
  run.work.parameters["SIZE"] = std::to_string(size);
  run.took = Seconds{20 + 0.002 * size * size};
  if (kind == SweepKind::sizes) return run;
  run.work.parameters["METHOD"] = std::string(1, "abcd"[index % 4]);
  run.took *= std::array{1.0, 3.0, 0.5, 1.5}[index % 4];
  return run;
}

}  // namespace

RunTimeScore score_log(const swf::Log& log) {
  run_times::Learner learner;
  Scorer scorer;
  std::multimap<Seconds, run_times::Run> by_end;
  for (const swf::Job& job : log.jobs) {
    for (; !by_end.empty() && by_end.begin()->first <= job.submit; by_end.erase(by_end.begin())) {
      learner.learn(by_end.begin()->second);
      scorer.note_end(by_end.begin()->second);
    }
    run_times::Run run{{.user = std::to_string(job.user),
                        .cores = job.processors,
                        .guess = job.requested,
                        .limit = job.requested},
                       "",
                       job.run};
    scorer.judge(run, learner.estimate(run.work), 1);
    by_end.emplace(job.submit + job.wait + job.run, std::move(run));
  }
  return scorer.score();
}

std::span<const NamedSweep> sweep_kinds() {
  static constexpr std::array<NamedSweep, 6> kinds{
      {{"copies", SweepKind::alike},
       {"a seed that does not matter", SweepKind::seeds},
       {"a size", SweepKind::sizes},
       {"a size and a method", SweepKind::sizes_and_methods},
       {"copies, on 5 unlike nodes", SweepKind::alike, 5},
       {"a size and a method, on 5 unlike nodes", SweepKind::sizes_and_methods, 5}}};
  return kinds;
}

RunTimeScore score_sweep(const NamedSweep& sweep, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> speeds(sweep.nodes);
  for (double& speed : speeds) speed = std::exp2(2 * random.unit() - 1);
  run_times::Learner learner;
  run_times::SpeedModel speed_model;
  Scorer scorer;
  for (int index = 0; index < 200; ++index) {
    run_times::Run run = sweep_task(sweep.kind, index);
    const int node = random.below(sweep.nodes);
    run.node = std::to_string(node);
    run.took *= std::exp(0.05 * normal(random)) / speeds[node];
    if (index >= 5) scorer.judge(run, learner.estimate(run.work), learner.speed(run.node));
    learner.learn(run);
    run_times::Parameters values = run.work.parameters;
    speed_model.add({run.node, std::hash<std::string>{}(values["METHOD"]), static_cast<std::uint64_t>(index),
                     std::log(parse_number<double>(values["SIZE"]).value_or(1)) / 2, run.took});
    for (const auto& [name, speed] : speed_model.fit({})) learner.set_speed(name, speed);
    scorer.note_end(run);
  }
  return scorer.score();
}

}  // namespace blomers::bench
