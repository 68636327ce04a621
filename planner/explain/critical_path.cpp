#include "planner/explain/critical_path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "planner/explain/waits.hpp"

namespace blomers::explain {
namespace {

/// No plan ends sooner than the chain does with no waits, at the best speed and with the most cores.
double soonest_end(const JobView& view, model::Matcher& matcher, const std::vector<ChainLink>& chain) {
  std::map<model::Index, std::pair<double, int>> best_by_set;
  double end = view.release();
  for (const ChainLink& link : chain) {
    const model::Task& task = *link.copy->task;
    if (link.copy->place->running) {
      end = link.copy->place->end;
      continue;
    }
    const auto [best, added] = best_by_set.try_emplace(matcher.node_set(task, view.job().user), 0, 0);
    auto& [speed, cores] = best->second;
    for (std::size_t at = 0; added && at < matcher.node_sets()[best->first].nodes.size(); ++at) {
      const model::Node& node = view.pool().nodes[matcher.node_sets()[best->first].nodes[at]];
      speed = std::max(speed, node.speed);
      cores = std::max(cores, model::offered(node).cores);
    }
    if (speed == 0) continue;
    end += model::run_time(task, model::copy_estimate(task, link.copy->part), speed,
                           std::max(task.cores, std::min(cores, task.max_cores)))
               .count();
  }
  return end;
}

}  // namespace

double ChainLink::queueing() const {
  return copy->place->running ? 0 : std::max(0.0, copy->place->start - ready.time);
}

std::vector<ChainLink> chain_to(const JobView& view, const Copy& last) {
  std::vector<ChainLink> chain;
  for (const Copy* copy = &last; copy;
       copy = copy->place->running ? nullptr : chain.back().ready.predecessor) {
    chain.push_back({copy, view.readiness(*copy)});
  }
  std::ranges::reverse(chain);
  return chain;
}

Finding chain_finding(const std::vector<ChainLink>& chain) {
  double work = 0;
  double queueing = 0;
  double transfers = 0;
  std::vector<std::string> names;
  for (const ChainLink& link : chain) {
    work += link.copy->place->end - std::max(0.0, link.copy->place->start);
    queueing += link.queueing();
    transfers += link.ready.transfer;
    names.push_back(link.copy->place->task);
  }
  std::string text = fmt::format("its end is set by {}{}: {} of work", names.size() > 1 ? "the chain " : "",
                                 model::some_names(names, names.size()), span_text(work));
  if (queueing >= same_moment) text += fmt::format(", {} of waiting for nodes", span_text(queueing));
  if (transfers >= same_moment) text += fmt::format(", {} of transfers", span_text(transfers));
  return {"chain",
          "",
          text,
          "",
          {{"tasks", static_cast<double>(chain.size())},
           {"work", work},
           {"wait", queueing},
           {"transfers", transfers}}};
}

Finding late_finding(const JobView& view, model::Matcher& matcher, const std::vector<ChainLink>& chain,
                     double lateness) {
  const double end = chain.back().copy->place->end;
  const double deadline = end - lateness;
  const double soonest = soonest_end(view, matcher, chain);
  Finding finding{"late",
                  "",
                  fmt::format("ends {} after its deadline of {}", span_text(lateness),
                              format_local_time(*view.job().deadline)),
                  fmt::format("move the deadline by {}", span_text(lateness)),
                  {{"end", end}, {"deadline", deadline}, {"lateness", lateness}, {"soonest_end", soonest}}};
  if (soonest > deadline + same_moment) {
    finding.text += fmt::format("; with no waits and on the fastest nodes it would still be {} late",
                                span_text(soonest - deadline));
    finding.remedy += ", or shorten its tasks, or add faster nodes";
  } else {
    finding.remedy += view.plan().policy == model::Policy::fewest_late
                          ? ", or shorten the waits below"
                          : ", or shorten the waits below, or plan with the policy fewest-late";
  }
  return finding;
}

}  // namespace blomers::explain
