#include "planner/explain/waits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/text.hpp"
#include "planner/model/gpu_supply.hpp"
#include "planner/model/limits.hpp"

namespace blomers::explain {
namespace {

using model::PlacedTask;
using model::Task;

/// One thing that a waiting copy needs, on a node or from the pool.
struct Demand {
  std::string kind;
  std::string name;  ///< of a named resource
  double offered = 0;
  std::function<double(const PlacedTask&, const Task&)> amount;

  std::string text(double count) const {
    if (kind == "cores") return fmt::format("{} core{}", count, count == 1 ? "" : "s");
    if (name.empty()) return fmt::format("{} of {}", format_bytes({static_cast<std::int64_t>(count)}), kind);
    return fmt::format("{} of {}", std::round(count * 100) / 100, in_quotes(name));
  }
};

/// How other tasks keep a demand from being met while a copy waits.
struct Contention {
  double short_for = 0;  ///< seconds
  double least_free = 0;
  int tasks = 0;
  std::set<model::JobKey> jobs;
};

std::vector<Demand> resource_demands(const Task& task, const model::Resources& offered,
                                     const std::string& kind) {
  std::vector<Demand> demands;
  for (const model::Requirement& need : task.needs) {
    const auto found = offered.find(need.names.front());
    if (need.kind != model::Requirement::Kind::resource || found == offered.end()) continue;
    demands.push_back({kind, found->first, static_cast<double>(found->second),
                       [&need](const PlacedTask&, const Task& other) {
                         const auto same =
                             std::ranges::find_if(other.needs, [&](const model::Requirement& theirs) {
                               return theirs.kind == need.kind && theirs.names == need.names;
                             });
                         return same == other.needs.end() ? 0.0 : same->amount;
                       }});
  }
  return demands;
}

/// Of the node's GPUs that suit the need. Others count if they may use any of those.
Demand gpu_demand(const model::Requirement& need, const model::Node& node) {
  const auto amount = [&need, &node](const PlacedTask&, const Task& other) {
    const model::Requirement* const theirs = model::gpu_need(other);
    const bool competes = theirs != nullptr && std::ranges::any_of(node.gpus, [&](const model::Gpu& gpu) {
                            return suits(gpu, need.gpu) && suits(gpu, theirs->gpu);
                          });
    return competes ? model::gpu_weight(*theirs, node) : 0;
  };
  return {"resource", need.names.front(), static_cast<double>(model::suitable_gpus(node, need.gpu)), amount};
}

std::vector<Demand> node_demands(const Task& task, const model::Node& node) {
  const model::Sizes sizes = model::offered(node);
  std::vector<Demand> demands{
      {"cores", "", static_cast<double>(sizes.cores),
       [](const PlacedTask& place, const Task&) { return static_cast<double>(place.cores); }},
      {"memory", "", static_cast<double>(sizes.memory.count),
       [](const PlacedTask&, const Task& other) { return static_cast<double>(other.memory.count); }},
      {"disk", "", static_cast<double>(sizes.disk.count),
       [](const PlacedTask&, const Task& other) { return static_cast<double>(other.disk.count); }}};
  std::ranges::move(resource_demands(task, node.resources, "resource"), std::back_inserter(demands));
  const auto gpus = std::ranges::find(demands, model::gpu_resource, &Demand::name);
  if (gpus != demands.end() && !node.gpus.empty()) *gpus = gpu_demand(*model::gpu_need(task), node);
  return demands;
}

class WaitAnalysis {
 public:
  WaitAnalysis(const JobView& view, const Copy& copy, double ready)
      : view_(view), copy_(copy), from_(ready), to_(copy.place->start) {
    for (const PlacedTask& other : view.plan().placements) {
      if (&other != copy.place && other.start < to_ && other.end > from_) overlapping_.push_back(&other);
    }
  }

  std::vector<Finding> findings() && {
    constexpr std::size_t most_nodes = 4;
    std::vector<std::string> nodes{copy_.place->node};
    nodes.insert(nodes.end(), copy_.place->other_nodes.begin(), copy_.place->other_nodes.end());
    for (const std::string& name : nodes) {
      const model::Node* const node = view_.node(name);
      if (!node || findings_.size() >= most_nodes) continue;
      check_hours(*node);
      check_drains(*node);
      for (const Demand& demand : node_demands(*copy_.task, *node)) check_demand(demand, name);
    }
    for (const Demand& demand : resource_demands(*copy_.task, view_.pool().resources, "pool_resource"))
      check_demand(demand, "");
    check_limits();
    if (findings_.empty()) {
      findings_.push_back({"order",
                           copy_.place->task,
                           fmt::format("waits {}, though its nodes have room: the plan puts other work "
                                       "first, or keeps a time promised earlier",
                                       span_text(to_ - from_)),
                           "a higher priority or a deadline would bring it forward",
                           {{"wait", to_ - from_}},
                           nodes});
    }
    return std::move(findings_);
  }

 private:
  void check_hours(const model::Node& node) {
    const Timestamp from = view_.plan().origin + Seconds{from_};
    const Timestamp to = view_.plan().origin + Seconds{to_};
    double closed = to_ - from_;
    for (const model::Period open : node.rules.hours.open_periods({from, to})) {
      closed -= (std::min(open.end, to) - std::max(open.begin, from)).count();
    }
    if (closed < same_moment) return;
    findings_.push_back(
        {"hours",
         copy_.place->task,
         fmt::format("waits {}, for {} of which node {} is closed; its hours are {}", span_text(to_ - from_),
                     span_text(closed), printable(node.name), printable(node.rules.hours.text())),
         "ask the node's owner for longer hours, or add a node that is open then",
         {{"wait", to_ - from_}, {"closed", closed}},
         {node.name}});
  }

  void check_drains(const model::Node& node) {
    const Timestamp from = view_.plan().origin + Seconds{from_};
    const Timestamp to = view_.plan().origin + Seconds{to_};
    for (const model::Drain& drain : node.drains) {
      if (drain.from >= to || (drain.until && *drain.until <= from)) continue;
      Finding finding = drain_finding(node, drain, copy_.place->task);
      finding.text.insert(0, fmt::format("waits {}: ", span_text(to_ - from_)));
      finding.numbers["wait"] = to_ - from_;
      findings_.push_back(std::move(finding));
    }
  }

  void check_limits() {
    model::Limits limits(view_.pool());
    const auto claims_of = [&](const PlacedTask& place, const Task& task) {
      const model::Job& job = *view_.find_job(place.job_key());
      return limits.claims(job, task, place.running ? place.cores : limits.most_cores(job.user, task),
                           task.memory);
    };
    for (const model::Claim& claim : claims_of(*copy_.place, *copy_.task)) {
      const auto amount = [&](const PlacedTask& place, const Task& task) {
        const std::vector<model::Claim> theirs = claims_of(place, task);
        const auto same = std::ranges::find(theirs, claim.limit, &model::Claim::limit);
        return same != theirs.end() ? same->amount : 0;
      };
      const Contention held = contention({"", "", claim.limit.most, amount}, "", claim.amount);
      if (held.short_for >= same_moment && held.tasks > 0) findings_.push_back(limit_finding(claim, held));
    }
  }

  Finding limit_finding(const model::Claim& claim, const Contention& held) const {
    const model::Limit& limit = claim.limit;
    return {limit.is_quota() ? "quota" : "max_running",
            copy_.place->task,
            fmt::format("waits {} for {}, which allows {} at once: {}", span_text(held.short_for),
                        limit_name(limit), amount_text(limit.measure, limit.most), those_ahead(held)),
            limit.is_quota() ? "ask an administrator to raise the quota" : "raise max-running",
            {{"wait", to_ - from_},
             {"short_for", held.short_for},
             {"needed", claim.amount},
             {"limit", limit.most},
             {"tasks", held.tasks}}};
  }

  /// "3 tasks of job film come first".
  std::string those_ahead(const Contention& held) const {
    std::vector<std::string> jobs;
    jobs.reserve(held.jobs.size());
    for (const model::JobKey& job : held.jobs) jobs.push_back(view_.label_of(job));
    const bool own = held.jobs == std::set{view_.job().key()};
    return fmt::format(
        "{} of {} come{} first", counted(held.tasks, "task"),
        own ? "its own job" : (jobs.size() == 1 ? "job " : "jobs ") + model::some_names(jobs, jobs.size()),
        held.tasks == 1 ? "s" : "");
  }

  /// On the named node, or on all if there is no name.
  Contention contention(const Demand& demand, const std::string& node, double needed) const {
    Contention result{.least_free = demand.offered};
    std::map<double, double> changes{{to_, 0}};
    for (const PlacedTask* const other : overlapping_) {
      if (!node.empty() && other->node != node && std::ranges::count(other->other_nodes, node) == 0) continue;
      const Task* const task = view_.task_named(other->job_key(), other->task);
      const double amount = task ? demand.amount(*other, *task) : 0;
      if (amount == 0) continue;
      changes[std::max(other->start, from_)] += amount;
      changes[std::min(other->end, to_)] -= amount;
      ++result.tasks;
      result.jobs.insert(other->job_key());
    }
    double free = demand.offered;
    double since = from_;
    for (const auto& [time, change] : changes) {
      if (free < needed) result.short_for += time - since;
      free -= change;
      since = time;
      result.least_free = std::clamp(free, 0.0, result.least_free);
    }
    return result;
  }

  void check_demand(const Demand& demand, const std::string& node) {
    const double needed = demand.amount(*copy_.place, *copy_.task);
    if (needed == 0) return;
    const Contention held = contention(demand, node, needed);
    if (held.short_for < same_moment || held.tasks == 0) return;
    Finding finding{"busy_" + demand.kind, copy_.place->task};
    finding.text =
        fmt::format("waits {} for {} {}, which offers {}: {}", span_text(held.short_for), demand.text(needed),
                    node.empty() ? "from the pool" : "on node " + printable(node),
                    demand.text(demand.offered), those_ahead(held));
    finding.remedy = node.empty() ? "give the pool more of " + in_quotes(demand.name)
                                  : fmt::format("add a node with {} that can take it", demand.text(needed));
    if (const std::optional<int> rival = highest_rival_priority(held.jobs); rival >= view_.job().priority) {
      finding.remedy += fmt::format(", or raise the job's priority above {}", *rival);
    }
    finding.numbers = {{"wait", to_ - from_},       {"short_for", held.short_for},   {"needed", needed},
                       {"offered", demand.offered}, {"least_free", held.least_free}, {"tasks", held.tasks}};
    if (!node.empty()) finding.nodes = {node};
    findings_.push_back(std::move(finding));
  }

  /// Among these jobs' tasks that have not started, since no priority moves those that have.
  std::optional<int> highest_rival_priority(const std::set<model::JobKey>& jobs) const {
    std::optional<int> highest;
    for (const PlacedTask* const other : overlapping_) {
      const model::JobKey job = other->job_key();
      if (other->running || job == view_.job().key() || !jobs.contains(job)) continue;
      const model::Job& rival = *view_.find_job(job);
      if (rival.service_class == view_.job().service_class)
        highest = std::max(highest, std::optional{rival.priority});
    }
    return highest;
  }

  const JobView& view_;
  const Copy& copy_;
  double from_;
  double to_;
  std::vector<const PlacedTask*> overlapping_;
  std::vector<Finding> findings_;
};

}  // namespace

std::string span_text(double seconds) {
  return format_duration(Seconds{seconds});
}

Finding release_finding(const JobView& view) {
  return {"start",
          "",
          fmt::format("may not start for {}, until {}", span_text(view.release()),
                      format_local_time(*view.job().start)),
          "give the job an earlier start",
          {{"start", view.release()}}};
}

Finding drain_finding(const model::Node& node, const model::Drain& drain, const std::string& task) {
  Finding finding{
      .kind = "drain",
      .task = task,
      .text = fmt::format("node {} is drained from {}", printable(node.name), format_local_time(drain.from)),
      .remedy = "shorten the task so that it ends before the drain, or add a node that can take it",
      .nodes = {node.name}};
  if (drain.until) finding.text += " until " + format_local_time(*drain.until);
  if (!drain.reason.empty()) finding.text += fmt::format(" ({})", printable(drain.reason));
  return finding;
}

Finding predecessor_finding(const Copy& copy, const Readiness& ready) {
  const PlacedTask& source = *ready.predecessor->place;
  return {"predecessor",
          copy.place->task,
          fmt::format("waits for {}, which ends in {} on node {}", printable(source.task),
                      span_text(source.end), printable(source.node)),
          "",
          {{"predecessor_end", source.end}},
          {source.node}};
}

Finding transfer_finding(const Copy& copy, const Readiness& ready) {
  const PlacedTask& source = *ready.predecessor->place;
  const auto bytes = static_cast<double>(ready.data.count);
  return {
      "transfer",
      copy.place->task,
      fmt::format("waits {} for {} from {}, sent from node {} to node {} at {}", span_text(ready.transfer),
                  format_bytes(ready.data), printable(source.task), printable(source.node),
                  printable(copy.place->node), format_rate({bytes / ready.transfer})),
      "less data, a faster link, or a node that can take both tasks",
      {{"wait", ready.transfer}, {"bytes", bytes}},
      {source.node, copy.place->node}};
}

std::vector<Finding> queueing_findings(const JobView& view, const Copy& copy, double ready) {
  if (copy.place->running || copy.place->start - ready < same_moment) return {};
  return WaitAnalysis(view, copy, ready).findings();
}

}  // namespace blomers::explain
