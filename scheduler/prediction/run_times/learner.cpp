#include "scheduler/prediction/run_times/learner.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/prediction/run_times/cohort.hpp"
#include "scheduler/prediction/run_times/family.hpp"

namespace blomers::run_times {
namespace {

/// Between the time that it has run and its limit.
Estimate clamped(Estimate estimate, const Work& work) {
  constexpr Seconds longest_estimate = std::chrono::years{100};
  const Seconds limit = std::max(shortest_run + work.elapsed, work.limit.value_or(longest_estimate));
  estimate.expected = std::clamp(estimate.expected, shortest_run, limit);
  estimate.cautious = std::clamp(estimate.cautious, estimate.expected, limit);
  return estimate;
}

}  // namespace

void Learner::learn(const Run& run) {
  Family& family = families_[family_of(run.work)];
  Link link{run, ++count_, family.newest};
  link.run.work = within_family(std::move(link.run.work));
  link.run.took = std::max(run.took, shortest_run);
  family = {std::make_shared<const Link>(std::move(link)), family.size + 1};
  ++kept_;
  if (family.size > runs_per_family + runs_per_family / 4) drop_oldest(family);
  while (families_.size() > max_families || kept_ > max_runs) {
    const auto unused =
        std::ranges::min_element(families_, {}, [](const auto& each) { return each.second.newest->order; });
    kept_ -= unused->second.size;
    families_.erase(unused);
  }
}

void Learner::drop_oldest(Family& family) {
  std::vector<const Link*> links{family.newest.get()};
  while (links.size() < runs_per_family) links.push_back(links.back()->older.get());
  std::shared_ptr<const Link> newest;
  for (; !links.empty(); links.pop_back())
    newest = std::make_shared<const Link>(Link{links.back()->run, links.back()->order, std::move(newest)});
  kept_ -= family.size - runs_per_family;
  family = {std::move(newest), runs_per_family};
}

double Learner::speed(std::string_view node) const {
  const auto found = speeds_.find(node);
  return found == speeds_.end() ? 1 : std::exp(found->second.logarithm);
}

std::vector<EarlierRun> Learner::earlier_runs(std::string_view family, std::size_t most) const {
  std::vector<EarlierRun> earlier_runs;
  const auto found = families_.find(family);
  if (found == families_.end()) return earlier_runs;
  most = std::min(most, found->second.size);
  earlier_runs.reserve(most);
  for (const Link* link = found->second.newest.get(); earlier_runs.size() < most; link = link->older.get())
    earlier_runs.push_back({&link->run, link->run.took.count() * speed(link->run.node), link->order});
  return earlier_runs;
}

std::vector<std::string_view> Learner::recent_families(const std::string& user, std::size_t most) const {
  const std::string prefix = family_of({user});
  std::vector<std::pair<std::uint64_t, std::string_view>> all;
  for (auto each = families_.lower_bound(prefix); each != families_.end() && each->first.starts_with(prefix);
       ++each)
    all.emplace_back(each->second.newest->order, each->first);
  std::ranges::sort(all, std::greater{});
  std::vector<std::string_view> recent;
  for (std::size_t i = 0; i < std::min(most, all.size()); ++i) recent.push_back(all[i].second);
  return recent;
}

void Learner::learn_overhead(const std::string& user, Seconds overhead) {
  constexpr double gain = 0.1;
  // A dispatcher that slept, or a wait in a batch system's queue, must not set what is usual.
  constexpr Seconds most_rise{1};
  Seconds& usual = overheads_[user];
  usual += gain * (std::clamp(overhead, Seconds{0}, 2 * usual + most_rise) - usual);
}

Seconds Learner::overhead(std::string_view user) const {
  const auto found = overheads_.find(user);
  return found == overheads_.end() ? Seconds{0} : found->second;
}

Estimate Learner::estimate(const Work& work) const {
  constexpr std::size_t most_runs = 64;
  std::vector<CohortRun> runs;
  for (const EarlierRun& earlier : earlier_runs(family_of(work), most_runs)) runs.push_back({earlier});
  const Cohort alone({{within_family(work)}}, std::move(runs),
                     {default_estimate, work.guess ? untested_estimate : no_estimate});
  return clamped(alone.estimate(0), work);
}

}  // namespace blomers::run_times
