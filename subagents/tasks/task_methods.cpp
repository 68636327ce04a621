#include "subagents/tasks/task_methods.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::agent {
namespace {

using State = TaskEntry::State;

constexpr std::size_t longest_name = 200;
constexpr std::size_t longest_report = 8192;
constexpr std::size_t bytes_per_message = 512 << 10;

std::string name_in(const Json& object, std::string_view key) {
  auto name = required_member<std::string>(object, key);
  if (name.empty() || name.size() > longest_name) refuse_member(key, "from 1 to 200 bytes");
  return name;
}

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, 5> names{"permitted", "running", "ended", "unsupervised",
                                                  "vanished"};
  return names.at(static_cast<std::size_t>(state));
}

std::optional<uid_t> owner_of_process(int pid) {
  struct stat status {};
  if (pid <= 0 || ::stat(("/proc/" + std::to_string(pid)).c_str(), &status) != 0) return std::nullopt;
  return status.st_uid;
}

Json restraints_json(const Restraints& restraints) {
  Json json = Json::object();
  if (!restraints.freeze.empty()) json["freeze"] = restraints.freeze;
  if (!restraints.vacate.empty()) json["vacate"] = restraints.vacate;
  return json;
}

TaskKey key_in(const Json& task, const std::string& scheduler) {
  return {scheduler, name_in(task, "user"), name_in(task, "attempt")};
}

}  // namespace

TaskMethods::TaskMethods(wire::EventLoop& loop, wire::Methods& methods, const std::filesystem::path& socket)
    : socket_(std::filesystem::absolute(socket)),
      table_(random_token(8)),
      unsupervised_check_(loop, [this] { check_unsupervised(); }) {
  using enum wire::Role;
  methods.add("tasks.report", submitter, "starting tasks withdrawn",
              std::bind_front(&TaskMethods::answer_report, this));
  methods.add("tasks.watch", reader, "key", std::bind_front(&TaskMethods::answer_watch, this));
  methods.add("tasks.revoke", reader, "tasks", std::bind_front(&TaskMethods::answer_revoke, this));
  methods.add("tasks.stop", reader, "user attempt", std::bind_front(&TaskMethods::answer_stop, this));
}

void TaskMethods::answer_report(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection || !connection->credentials().uid)
    throw wire::RpcError(wire::Fault::forbidden, "supervisors report on the agent's Unix socket");
  const SupervisorId supervisor = supervisor_on(connection);
  const std::string& user = call.caller().user;
  table_.make_room(user);
  for (const Json& report : member(call.params(), "tasks")) record(report, call, supervisor);
  for (const std::string& attempt : string_list_member(call.params(), "withdrawn"))
    table_.withdraw(user, attempt, supervisor);
  Json permitted = Json::array();
  for (const Json& wish : member(call.params(), "starting")) {
    const std::string epoch = name_in(wish, "epoch");
    const TaskKey key = key_in(wish, TaskTable::scheduler_of(epoch));
    if (key.user == user && table_.permit(key, epoch, supervisor)) permitted.push_back(key.attempt);
  }
  Json result = restraints_json(restraints_);
  result["permitted"] = std::move(permitted);
  call.reply(result);
  send_all_changes();
  if (on_report_) on_report_();
}

void TaskMethods::set_restraints(Restraints restraints) {
  if (restraints == restraints_) return;
  restraints_ = std::move(restraints);
  // Through a copy, since sending may close a connection.
  for (const auto& [id, supervisor] : std::map(supervisors_)) {
    if (const auto connection = supervisor.lock())
      connection->notify("tasks.pause", restraints_json(restraints_));
  }
}

SupervisorId TaskMethods::supervisor_on(const std::shared_ptr<wire::Connection>& connection) {
  const auto [entry, is_new] = supervisor_ids_.try_emplace(connection.get(), last_supervisor_ + 1);
  if (!is_new) return entry->second;
  supervisors_[++last_supervisor_] = connection;
  connection->on_close([this, key = connection.get(), id = last_supervisor_](const std::string& /*cause*/) {
    supervisor_ids_.erase(key);
    supervisors_.erase(id);
    table_.supervisor_gone(id);
    check_unsupervised();
  });
  return last_supervisor_;
}

void TaskMethods::record(const Json& report, const wire::Call& call, SupervisorId supervisor) {
  const TaskKey key{TaskTable::scheduler_of(name_in(report, "epoch")), call.caller().user,
                    name_in(report, "attempt")};
  // Reports share a message to the scheduler, so no one of them may be too large or too deep for it.
  TaskEntry entry{.state = name_in(report, "outcome") == "running" ? State::running : State::ended,
                  .supervisor = supervisor,
                  .report = dump_json(report)};
  if (entry.report.size() > longest_report || std::ranges::any_of(report, &Json::is_structured))
    refuse_member("tasks", "a list of flat objects of at most 8 KiB");
  if (entry.state == State::running) {
    // In another PID namespace, the number means some other process or none.
    const int pid = optional_member<int>(report, "pid").value_or(0);
    if (owner_of_process(pid) == call.connection()->credentials().uid) entry.pid = pid;
  }
  if (on_task_) {
    const TaskEntry* earlier = table_.find(key);
    if (earlier != nullptr && earlier->pid != 0 && earlier->pid != entry.pid) on_task_(earlier->pid, "");
    if (const Json& job = member(report, "job"); entry.pid != 0 && job.is_string())
      on_task_(entry.pid, job.get<std::string>());
  }
  table_.record(key, std::move(entry));
}

void TaskMethods::check_unsupervised() {
  if (table_.check_unsupervised([](int pid) { return owner_of_process(pid).has_value(); }))
    unsupervised_check_.start(Seconds{1});
  send_all_changes();
}

void TaskMethods::answer_watch(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  const auto is_this_one = [key = connection.get()](const auto& entry) {
    return entry.second.connection.lock().get() == key;
  };
  if (std::ranges::any_of(schedulers_, is_this_one)) throw InputError("this connection is watching already");
  const std::string id = tls::sha256(name_in(call.params(), "key")).substr(0, 32);
  schedulers_[id] = {connection};
  table_.watch(id);
  connection->on_close([this, id, key = connection.get()](const std::string& /*cause*/) {
    const auto found = schedulers_.find(id);
    if (found == schedulers_.end() || found->second.connection.lock().get() != key) return;
    schedulers_.erase(found);
    table_.unwatch(id);
  });
  call.reply({{"socket", socket_}, {"epoch", table_.epoch(id)}});
  send_changes(id);
}

void TaskMethods::answer_revoke(const wire::Call& call) {
  const std::string& scheduler = scheduler_of(call);
  Json revoked = Json::array();
  for (const Json& task : member(call.params(), "tasks")) {
    const TaskKey key = key_in(task, scheduler);
    if (table_.revoke(key, name_in(task, "epoch"))) revoked.push_back(key.attempt);
  }
  call.reply({{"revoked", std::move(revoked)}, {"epoch", table_.epoch(scheduler)}});
}

void TaskMethods::answer_stop(const wire::Call& call) {
  const TaskKey key = key_in(call.params(), scheduler_of(call));
  const TaskEntry* entry = table_.find(key);
  if (entry == nullptr || entry->state != State::running)
    throw wire::RpcError(wire::Fault::not_found, "no such task is running");
  if (const auto supervisor = supervisors_.at(entry->supervisor).lock())
    supervisor->notify("tasks.stop", {{"attempt", key.attempt}});
  call.reply(Json::object());
}

const std::string& TaskMethods::scheduler_of(const wire::Call& call) const {
  for (const auto& [id, scheduler] : schedulers_) {
    if (scheduler.connection.lock() == call.connection()) return id;
  }
  throw wire::RpcError(wire::Fault::forbidden, "call tasks.watch first");
}

/// One call is in flight at a time, and what changes meanwhile goes with the next.
void TaskMethods::send_changes(const std::string& scheduler) {
  Scheduler& to = schedulers_.at(scheduler);
  const std::shared_ptr<wire::Connection> connection = to.connection.lock();
  if (to.sending || !connection) return;
  Json tasks = Json::array();
  for (const auto& [key, entry] : table_.take_changes(scheduler, bytes_per_message)) {
    tasks.push_back({{"user", key.user}, {"attempt", key.attempt}, {"state", name_of(entry.state)}});
    if (!entry.report.empty()) tasks.back()["report"] = parse_json(entry.report);
  }
  if (tasks.empty()) return;
  to.sending = true;
  const auto on_answer = [this, scheduler, key = connection.get()](
                             Json& result, const std::optional<wire::RpcError>& error) {
    const auto found = schedulers_.find(scheduler);
    if (found == schedulers_.end() || found->second.connection.lock().get() != key) return;
    if (error) return key->close(error->what());  // the next watch gets everything again
    for (const Json& task : member(result, "closed")) table_.forget(key_in(task, scheduler));
    found->second.sending = false;
    send_changes(scheduler);
  };
  // The answer waits for the scheduler's disk, which may be full for long.
  connection->call("tasks.changed", {{"tasks", std::move(tasks)}}, on_answer, std::chrono::days{1});
}

void TaskMethods::send_all_changes() {
  for (const auto& [id, scheduler] : schedulers_) send_changes(id);
}

}  // namespace blomers::agent
