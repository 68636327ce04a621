#include "subagents/processes/tally.hpp"

#include <algorithm>
#include <ranges>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {
namespace {

constexpr int deepest_ancestry = 64;  // and the end of any cycle

/// `processes` are by rising ID.
template <class Processes>
const std::ranges::range_value_t<Processes>* find_process(const Processes& processes, int pid) {
  const auto found =
      std::ranges::lower_bound(processes, pid, {}, &std::ranges::range_value_t<Processes>::pid);
  return found != processes.end() && found->pid == pid ? &*found : nullptr;
}

/// The process of `processes` that is `other`, and not a later one with its ID.
template <class Processes, class Other>
const std::ranges::range_value_t<Processes>* find_same(const Processes& processes, const Other& other) {
  const auto* found = find_process(processes, other.pid);
  return found != nullptr && found->start_tick == other.start_tick ? found : nullptr;
}

/// A task leads a process group or a session, which its orphans stay in.
const std::string* job_of(const ScannedProcess& process, std::span<const ScannedProcess> scan,
                          const TaskJobs& tasks) {
  const ScannedProcess* step = tasks.empty() ? nullptr : &process;
  for (int depth = 0; step != nullptr && depth < deepest_ancestry; ++depth) {
    for (const int leader : {step->pid, step->group, step->session}) {
      if (const auto task = tasks.find(leader); task != tasks.end()) return &task->second;
    }
    step = find_process(scan, step->parent);
  }
  return nullptr;
}

/// Takes as much of `counted` out of `amount` as there is.
void deduct(std::uint64_t& counted, std::uint64_t& amount) {
  const std::uint64_t part = std::min(counted, amount);
  counted -= part;
  amount -= part;
}

void add_io(GroupUse& use, IoBytes io) {
  if (use.io) use.io = IoBytes{use.io->read + io.read, use.io->written + io.written};
}

void add_process(GroupUse& use, const ScannedProcess& process, std::uint64_t ticks) {
  use.ticks += ticks;
  if (use.program.empty()) use.program = process.name;
  if (process.ended) return;
  ++use.processes;
  use.blocked += process.blocked ? 1 : 0;
  use.unshared = use.unshared + process.resident - process.shared;
  use.shared = std::max(use.shared, process.shared);
  if (use.pid && ticks <= use.most_ticks) return;
  use.pid = process.pid;
  use.program = process.name;
  use.most_ticks = ticks;
}

}  // namespace

std::vector<ProcessTally::Growth> ProcessTally::measure(std::span<const ScannedProcess> scan) const {
  std::vector<Growth> growths;
  growths.reserve(scan.size());
  for (const ScannedProcess& process : scan) {
    // All that a new process has used falls in this span. An older one that is found only now starts here.
    Seen from{.io = IoBytes{}};
    if (const Seen* before = find_same(seen_, process)) {
      from = *before;
    } else if (!newest_start_ || process.start_tick < *newest_start_) {
      from = {.ticks = process.ticks, .reaped_ticks = process.reaped_ticks, .io = process.io};
    }
    Growth& grown = growths.emplace_back();
    grown.ticks = growth(from.ticks, process.ticks);
    grown.reaped_ticks = growth(from.reaped_ticks, process.reaped_ticks);
    if (from.io && process.io)
      grown.io =
          IoBytes{growth(from.io->read, process.io->read), growth(from.io->written, process.io->written)};
  }
  return growths;
}

/// All that `ended` ever used has been added to an ancestor's counters, though most was counted before.
/// An orphan is reaped by a further ancestor than its parent.
void ProcessTally::deduct_ended(const Seen& ended, std::span<const ScannedProcess> scan,
                                std::vector<Growth>& growths) const {
  std::uint64_t ticks = ended.ticks + ended.reaped_ticks;
  IoBytes io = ended.io.value_or(IoBytes{});
  const Seen* ancestor = find_process(seen_, ended.parent);
  for (int depth = 0; ancestor != nullptr && depth < deepest_ancestry; ++depth) {
    if (const ScannedProcess* alive = find_same(scan, *ancestor)) {
      Growth& grown = growths[static_cast<std::size_t>(alive - scan.data())];
      const std::uint64_t to_beat = grown.ended_child == nullptr ? 0 : grown.ended_child->recent_ticks;
      if (ticks > 0 && grown.reaped_ticks >= ticks && ended.recent_ticks > to_beat)
        grown.ended_child = &ended;
      deduct(ticks, grown.reaped_ticks);
      if (grown.io) {
        deduct(io.read, grown.io->read);
        deduct(io.written, grown.io->written);
      }
    }
    ancestor = find_process(seen_, ancestor->parent);
  }
}

const Groups& ProcessTally::advance(std::span<const ScannedProcess> scan, const TaskJobs& tasks) {
  std::vector<Growth> growths = measure(scan);
  for (const Seen& before : seen_) {
    if (find_same(scan, before) == nullptr) deduct_ended(before, scan, growths);
  }
  for (const auto& [pid, job] : tasks) {
    const ScannedProcess* task = find_process(scan, pid);
    if (const ScannedProcess* supervisor = task == nullptr ? nullptr : find_process(scan, task->parent))
      growths[static_cast<std::size_t>(supervisor - scan.data())].child_job = &job;
  }

  Groups groups;
  std::vector<Seen> seen;
  seen.reserve(scan.size());
  for (std::size_t at = 0; at < scan.size(); ++at) {
    const ScannedProcess& process = scan[at];
    const Growth& grown = growths[at];
    const std::string* job = job_of(process, scan, tasks);
    Groups::value_type& group =
        *groups.try_emplace({process.user, job != nullptr ? *job : process.name, job != nullptr}).first;
    GroupUse& own = group.second;
    add_process(own, process, grown.ticks);

    GroupUse* heir = &own;
    if (grown.ended_child != nullptr) {
      const auto& [key, before] = *grown.ended_child->group;
      heir = &groups[key];
      if (heir->program.empty()) heir->program = before.program;
    } else if (grown.child_job != nullptr) {
      heir = &groups[{process.user, *grown.child_job, true}];
    }
    heir->ticks += grown.reaped_ticks;
    // The kernel does not keep a process's I/O apart from its reaped children's. It hides a zombie's.
    if (grown.io) {
      add_io(grown.reaped_ticks > grown.ticks ? *heir : own, *grown.io);
    } else if (!process.ended) {
      own.io.reset();
      heir->io.reset();
    }

    seen.push_back({process.pid, process.parent, process.start_tick, process.ticks, process.reaped_ticks,
                    process.io, grown.ticks + grown.reaped_ticks, &group});
    newest_start_ = std::max(newest_start_.value_or(0), process.start_tick);
  }
  seen_ = std::move(seen);
  groups_ = std::move(groups);
  return groups_;
}

}  // namespace blomers::subagents::kernel
