#include "subagents/tasks/task_table.hpp"

namespace blomers::agent {
namespace {

using State = TaskEntry::State;

std::size_t size_of(const TaskKey& key, const TaskEntry& entry) {
  constexpr std::size_t overhead = 400;
  return overhead + 2 * (key.scheduler.size() + key.attempt.size()) + entry.report.size();
}

}  // namespace

std::string TaskTable::scheduler_of(std::string_view epoch) {
  return std::string(epoch.substr(0, epoch.find('.')));
}

void TaskTable::watch(const std::string& scheduler) {
  begin_epoch(scheduler);
  for (auto at = entries_.lower_bound({scheduler}); at != entries_.end() && at->first.scheduler == scheduler;
       ++at)
    note_change(at->first);
}

void TaskTable::begin_epoch(const std::string& scheduler) {
  watchers_[scheduler].epoch = epoch_prefix(scheduler) + std::to_string(++epochs_);
}

bool TaskTable::revoke(const TaskKey& key, const std::string& epoch) {
  // An earlier instance of the agent may have given a permit.
  if (!epoch.starts_with(epoch_prefix(key.scheduler)) || entries_.contains(key)) return false;
  if (epoch == this->epoch(key.scheduler)) begin_epoch(key.scheduler);
  return true;
}

std::vector<std::pair<TaskKey, TaskEntry>> TaskTable::take_changes(const std::string& scheduler,
                                                                   std::size_t bytes) {
  std::vector<std::pair<TaskKey, TaskEntry>> changes;
  std::set<TaskKey>& changed = watchers_.at(scheduler).changed;
  for (std::size_t taken = 0; taken < bytes && !changed.empty(); changed.erase(changed.begin())) {
    const auto& [key, entry] = changes.emplace_back(*changed.begin(), entries_.at(*changed.begin()));
    taken += size_of(key, entry);
  }
  return changes;
}

void TaskTable::forget(const TaskKey& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  if (const auto watcher = watchers_.find(key.scheduler); watcher != watchers_.end())
    watcher->second.changed.erase(key);
  bytes_.at(key.user) -= size_of(key, found->second);
  entries_.erase(found);
}

const TaskEntry* TaskTable::find(const TaskKey& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? &found->second : nullptr;
}

bool TaskTable::permit(const TaskKey& key, const std::string& epoch, SupervisorId supervisor) {
  const auto watcher = watchers_.find(key.scheduler);
  return watcher != watchers_.end() && watcher->second.epoch == epoch && !entries_.contains(key) &&
         store(key, {.supervisor = supervisor, .has_permit = true});
}

void TaskTable::withdraw(const std::string& user, const std::string& attempt, SupervisorId supervisor) {
  for (const auto& [scheduler, watcher] : watchers_) {
    const TaskKey key{scheduler, user, attempt};
    const TaskEntry* entry = find(key);
    if (entry != nullptr && entry->state == State::permitted && entry->supervisor == supervisor) forget(key);
  }
}

void TaskTable::record(const TaskKey& key, TaskEntry entry) {
  if (const TaskEntry* earlier = find(key)) {
    if (earlier->state == State::ended) return;
    entry.has_permit = earlier->has_permit;
  }
  if (store(key, std::move(entry))) note_change(key);
}

void TaskTable::supervisor_gone(SupervisorId supervisor) {
  for (auto& [key, entry] : entries_) {
    if (entry.supervisor != supervisor || entry.state == State::ended) continue;
    entry.state = State::unsupervised;
    note_change(key);
  }
}

bool TaskTable::check_unsupervised(const std::function<bool(int)>& is_alive) {
  bool any_left = false;
  for (auto& [key, entry] : entries_) {
    if (entry.state != State::unsupervised || entry.pid == 0) continue;
    if (is_alive(entry.pid)) {
      any_left = true;
    } else {
      entry.state = State::vanished;
      note_change(key);
    }
  }
  return any_left;
}

void TaskTable::make_room(const std::string& user) {
  if (bytes_[user] < bytes_per_user / 2) return;
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto& [key, entry] = *next++;
    if (key.user == user && !entry.has_permit && !watchers_.contains(key.scheduler)) forget(key);
  }
}

bool TaskTable::store(const TaskKey& key, TaskEntry entry) {
  const TaskEntry* earlier = find(key);
  std::size_t& used = bytes_[key.user];
  const std::size_t after = used + size_of(key, entry) - (earlier != nullptr ? size_of(key, *earlier) : 0);
  if (after > bytes_per_user) return false;
  used = after;
  entries_[key] = std::move(entry);
  return true;
}

/// A bare permit is no news: its report follows within moments.
void TaskTable::note_change(const TaskKey& key) {
  const auto watcher = watchers_.find(key.scheduler);
  if (watcher != watchers_.end() && entries_.at(key).state != State::permitted)
    watcher->second.changed.insert(key);
}

}  // namespace blomers::agent
