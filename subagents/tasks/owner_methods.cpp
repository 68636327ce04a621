#include "subagents/tasks/owner_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace blomers::agent {
namespace {

using PauseCause = reports::Pause::Cause;

/// While the rule has a task to freeze or a pause to end. Otherwise each review has to do.
constexpr Seconds watch_period{1};

bool is_live(const TaskEntry& entry) {
  return entry.state == TaskEntry::State::running || entry.state == TaskEntry::State::unsupervised;
}

Bytes memory_of_guests(const TaskTable& table) {
  double sum = 0;
  for (const auto& [key, entry] : table.entries()) {
    const Json report = is_live(entry) && !entry.report.empty() ? parse_json(entry.report) : Json();
    if (const Json& bytes = member(report, "memory_bytes"); bytes.is_number()) sum += bytes.get<double>();
  }
  return {static_cast<std::int64_t>(std::clamp(sum, 0.0, 0x1p60))};
}

bool has_live_task(const TaskTable& table, std::string TaskKey::*part, const std::string& name) {
  return std::ranges::any_of(
      table.entries(), [&](const auto& each) { return each.first.*part == name && is_live(each.second); });
}

}  // namespace

/// What holds at one moment, and when that may next change.
struct OwnerMethods::Verdict {
  Timestamp now;
  Timestamp next = Timestamp::max();
  Restraints restraints;

  void wake_at(const std::optional<Timestamp>& time) {
    if (time && *time > now) next = std::min(next, *time);
  }
  void restrain(const std::string& epochs, const std::optional<Timestamp>& vacate_time) {
    (vacate_time && *vacate_time <= now ? restraints.vacate : restraints.freeze).push_back(epochs);
    wake_at(vacate_time);
  }
};

OwnerMethods::OwnerMethods(wire::EventLoop& loop, wire::Methods& methods, TaskMethods& tasks,
                           const std::filesystem::path& state_folder, const std::filesystem::path& root)
    : tasks_(tasks),
      request_file_(state_folder / "pause.json"),
      use_(root),
      update_(loop, [this] { update(); }) {
  using enum wire::Role;
  methods.add("owner.pause", submitter, "seconds", std::bind_front(&OwnerMethods::answer_pause, this));
  methods.add("owner.resume", submitter, "", std::bind_front(&OwnerMethods::answer_resume, this));
  methods.add("owner.status", submitter, "check", std::bind_front(&OwnerMethods::answer_status, this));
  methods.add("owner.socket", reader, "", [this](const wire::Call& call) {
    call.reply({{"socket", tasks_.socket()}});
  });
  methods.add("owner.watch", reader, "closed", std::bind_front(&OwnerMethods::answer_watch, this));
  tasks.on_report([this] {
    if (settings_ && !settings_->pause_on.empty() && !update_.pending()) update_.start(watch_period);
  });
}

void OwnerMethods::configure(std::optional<OwnerSettings> settings) {
  if (settings && !settings_) log::failures_of([this] { restore_request(); });
  settings_ = std::move(settings);
  update();
}

void OwnerMethods::review(std::span<const reports::Processor> processors) {
  if (!settings_ || (schedulers_.empty() && !state_.pause && settings_->pause_on.empty())) return;
  constexpr double least_change = 0.05;
  const reports::LatestLoad load = settings_->dedicated ? reports::LatestLoad{} : use_.load(processors);
  if (std::max(std::abs(load.all - state_.load.all), std::abs(load.normal - state_.load.normal)) >=
      least_change)
    state_.load = load;
  update();
}

std::string OwnerMethods::state_text() const {
  return settings_ ? dump_json(owner_json(state_)) : "";
}

// Requests.

void OwnerMethods::answer_pause(const wire::Call& call) {
  require_owner(call);
  reports::Pause pause{PauseCause::request, call.caller().user, system_clock().utc()};
  if (const auto seconds = optional_member<double>(call.params(), "seconds")) {
    if (*seconds < 1 || *seconds > 366 * 86400) throw InputError("a pause lasts from 1s to 366d");
    pause.until = pause.since + Seconds{*seconds};
  }
  rule_.request(pause);
  apply_request(call);
}

void OwnerMethods::answer_resume(const wire::Call& call) {
  require_owner(call);
  observe(system_clock().utc());  // so that the typing of this very command is overridden
  rule_.resume();
  apply_request(call);
}

void OwnerMethods::answer_status(const wire::Call& call) {
  Json result = status();
  if (optional_member<bool>(call.params(), "check").value_or(false)) result["logind"] = use_.has_logind();
  call.reply(result);
}

void OwnerMethods::answer_watch(const wire::Call& call) {
  constexpr std::size_t most_periods = 256;
  const std::string& id = tasks_.scheduler_of(call);
  settings();
  Scheduler scheduler{call.connection()};
  for (const Json& period : member(call.params(), "closed")) {
    if (scheduler.closed.size() == most_periods) break;
    scheduler.closed.push_back({from_unix_seconds(required_member<double>(period, "from")),
                                from_unix_seconds(required_member<double>(period, "until"))});
  }
  schedulers_[id] = std::move(scheduler);
  update();
  call.reply(owner_json(state_for(schedulers_.at(id))));
}

const OwnerSettings& OwnerMethods::settings() const {
  if (!settings_)
    throw wire::RpcError(wire::Fault::not_found,
                         "this agent does not measure this machine's processors, and so knows of no task");
  return *settings_;
}

bool OwnerMethods::is_owner(const std::string& user) {
  return std::ranges::count(settings().users, user) > 0 || use_.is_seated(user);
}

void OwnerMethods::require_owner(const wire::Call& call) {
  settings();
  if (call.caller().role == wire::Role::admin || is_owner(call.caller().user)) return;
  throw wire::RpcError(
      wire::Fault::forbidden,
      fmt::format("{} neither sits at this machine nor is named as its owner; log in at its own screen, or "
                  "ask an administrator to add the name to owner.users in the agent's settings",
                  in_quotes(call.caller().user)));
}

void OwnerMethods::restore_request() {
  std::error_code ignored;
  if (!exists(request_file_, ignored)) return;
  if (const auto pause = reports::pause_in(parse_json(read_file(request_file_, kibibytes(4)), request_file_)))
    rule_.request(*pause);
}

/// The tasks come first, since a slow or full disk must not keep the owner from pausing.
void OwnerMethods::apply_request(const wire::Call& call) {
  update();
  Json result = status();
  try {
    if (const std::optional<reports::Pause>& pause = rule_.requested()) {
      replace_file(request_file_, dump_json(pause_json(*pause)) + '\n');
    } else {
      std::filesystem::remove(request_file_);
    }
  } catch (const std::exception& failure) {
    result["unsaved"] = failure.what();
  }
  call.reply(result);
}

Json OwnerMethods::status() const {
  const OwnerSettings& owner = settings();
  Json result{{"dedicated", owner.dedicated},
              {"cgroup", owner.cgroup},
              {"pause_on", Json::array()},
              {"tasks", Json::array()}};
  for (const PauseCause cause : owner.pause_on) result["pause_on"].push_back(name_of(cause));
  std::optional<reports::Pause> pause = state_.pause;
  for (const auto& [id, scheduler] : schedulers_) pause = pause ? pause : scheduler.pause;
  if (pause) result["pause"] = pause_json(*pause);
  if (const auto time = rule_.vacate_time(owner)) result["move_time"] = unix_seconds(*time);
  for (const auto& [key, entry] : tasks_.table().entries()) {
    if (!is_live(entry)) continue;
    const Json report = entry.report.empty() ? Json() : parse_json(entry.report);
    Json task{{"user", key.user}, {"pid", entry.pid}};
    task["state"] = entry.state != TaskEntry::State::running ? "unsupervised"
                    : member(report, "frozen") == true       ? "frozen"
                                                             : "running";
    for (const char* name : {"job", "task"})
      task[name] = member(report, name).is_string() ? report[name] : "";
    for (const char* name : {"cores", "started", "cpu_seconds", "memory_bytes"}) {
      if (const Json& value = member(report, name); value.is_number() && value >= 0 && value < 1e18)
        task[name] = value;
    }
    result["tasks"].push_back(std::move(task));
  }
  return result;
}

// Following the machine and the clock.

void OwnerMethods::observe(Timestamp now) {
  const OwnerSettings& owner = settings();
  const auto note = [this](const std::optional<Activity>& activity) {
    if (activity) rule_.note(*activity);
  };
  for (const PauseCause cause : owner.pause_on) {
    if (cause == PauseCause::desktop) {
      note(use_.desktop(now));
    } else if (cause == PauseCause::terminal) {
      // A guest may log in to look at a task, or the task may have a terminal of its own.
      note(use_.terminal([this](const std::string& user) {
        return !has_live_task(tasks_.table(), &TaskKey::user, user) || is_owner(user);
      }));
    } else if (cause == PauseCause::battery && use_.is_on_battery()) {
      note(Activity{cause, "", now});
    } else if (std::optional<MemoryUse> memory = cause == PauseCause::memory ? use_.memory() : std::nullopt) {
      memory->guests = memory_of_guests(tasks_.table());
      rule_.note_memory(*memory, owner.least_memory, now);
    }
  }
}

void OwnerMethods::update() {
  if (!settings_) return tasks_.set_restraints({});
  const Timestamp now = system_clock().utc();
  observe(now);
  const std::optional<reports::Pause> pause = rule_.pause(*settings_, now);
  if (pause != state_.pause)
    log::info("the node is {}", pause ? "paused " + describe(*pause) : "no longer paused");
  state_ = {settings_->dedicated, settings_->cgroup, pause, state_.load};

  Verdict verdict{now};
  if (pause) {
    verdict.restrain("", rule_.vacate_time(*settings_));
    verdict.wake_at(pause->until);
  }
  std::erase_if(schedulers_, [this](const auto& entry) {
    return entry.second.connection.expired() &&
           !has_live_task(tasks_.table(), &TaskKey::scheduler, entry.first);
  });
  for (auto& [id, scheduler] : schedulers_) {
    follow_hours(id, scheduler, verdict);
    const std::shared_ptr<wire::Connection> connection = scheduler.connection.lock();
    if (const reports::OwnerState state = state_for(scheduler); connection && state != scheduler.sent)
      connection->notify("owner.changed", owner_json(scheduler.sent = state));
  }
  tasks_.set_restraints(std::move(verdict.restraints));
  if (!settings_->pause_on.empty() && (pause || !tasks_.table().entries().empty()))
    verdict.wake_at(now + watch_period);
  // Later ones are found by the reviews, which also notice a sleep or a change of the clock.
  constexpr Seconds furthest{10};
  verdict.next < now + furthest ? update_.start(verdict.next - now) : update_.cancel();
}

void OwnerMethods::follow_hours(const std::string& id, Scheduler& scheduler, Verdict& verdict) const {
  const std::optional<Seconds> delay = settings().move_after;
  scheduler.pause.reset();
  for (const auto& [begin, end] : scheduler.closed) {
    verdict.wake_at(begin > verdict.now ? begin : end);
    if (verdict.now < begin || end <= verdict.now) continue;
    scheduler.pause = {PauseCause::hours, "", begin, end};
    verdict.restrain(id, delay ? std::optional(begin + *delay) : std::nullopt);
  }
}

reports::OwnerState OwnerMethods::state_for(const Scheduler& scheduler) const {
  reports::OwnerState state = state_;
  if (!state.pause) state.pause = scheduler.pause;
  return state;
}

}  // namespace blomers::agent
