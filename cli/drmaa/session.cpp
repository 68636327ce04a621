#include "cli/drmaa/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "cli/drmaa/failure.hpp"
#include "cli/slurm/node_access.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "planner/slurm/identity.hpp"

namespace blomers::drmaa {
namespace {

/// Its value is also in the job's environment, by which a signal finds the job's processes.
constexpr const char* process_tag_label = "drmaa.tag";

Failure no_such_job(std::string_view id) {
  return {DRMAA_ERRNO_INVALID_JOB,
          fmt::format("there is no job {}, or its end has been collected", in_quotes(id))};
}

void require_state(bool holds, int error, model::JobId id, std::string_view wanted) {
  if (!holds) throw Failure(error, fmt::format("job {} is not {}", id, wanted));
}

}  // namespace

Session::Session(const std::string& contact, const std::filesystem::path& program) {
  if (!contact.empty()) line_.parse({"--server=" + contact});
  if (client_.has_scheduler()) contact_ = client_.target().endpoint.to_string();
  queue_.emplace(client_, program);
  queue_->user();  // connects
}

void Session::close() {
  const Lock lock(mutex_);
  closed_ = true;
}

Words Session::run(const JobTemplate& description, const std::vector<std::optional<int>>& indices) {
  const Lock lock(mutex_);
  Ids ids;
  try {
    for (const std::optional<int> index : indices) {
      model::Job job = description.make_job(client_, index);
      const std::string& tag = job.labels[process_tag_label] = random_token(8);
      job.tasks.front().execution.environment.push_back({slurm::allocation_variable, tag});
      ids.insert(queue_->submit(std::move(job)));
    }
  } catch (const Error&) {
    for (const model::JobId id : ids) queue_->call("jobs.cancel", {{"job", id}});
    throw;
  }
  Words texts;
  texts.reserve(ids.size());
  for (const model::JobId id : ids) texts.push_back(std::to_string(id));
  own_.merge(ids);
  return texts;
}

int Session::state(const std::string& id) {
  const Lock lock(mutex_);
  const model::JobId number = known_id(id);
  const int found = state_of(fetch({number}).at(number)).state;
  if (!suspended_.contains(number)) return found;
  return found == DRMAA_PS_RUNNING            ? DRMAA_PS_USER_SUSPENDED
         : found == DRMAA_PS_SYSTEM_SUSPENDED ? DRMAA_PS_USER_SYSTEM_SUSPENDED
                                              : found;
}

void Session::control(const std::string& id, int action) {
  if (action < DRMAA_CONTROL_SUSPEND || action > DRMAA_CONTROL_TERMINATE)
    throw Failure(DRMAA_ERRNO_INVALID_ARGUMENT, fmt::format("{} is no action", action));
  const Lock lock(mutex_);
  const bool all = id == DRMAA_JOB_IDS_SESSION_ALL;
  for (const auto& [number, job] : fetch(all ? own_ : Ids{known_id(id)})) {
    try {
      control_one(number, job, action);
    } catch (const Failure& failure) {
      if (!all || failure.number() < DRMAA_ERRNO_RESUME_INCONSISTENT_STATE) throw;
    }
  }
}

void Session::control_one(model::JobId id, const Json& job, int action) {
  const JobState now = state_of(job);
  const auto signal = [&](int number) {
    const Json& tag = member(member(job.at("request"), "labels"), process_tag_label);
    if (!tag.is_string())
      throw Failure(DRMAA_ERRNO_AUTH_FAILURE, "only a job that you submitted through DRMAA can be suspended");
    const bool is_local =
        slurm::nodes_on_this_machine([&]() -> auto& { return *queue_; }, {now.node}).contains(now.node);
    if (!slurm::signal_job(now.node, is_local, tag, {.children = true}, number))
      throw Failure(DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE,
                    "ssh cannot reach the node " + in_quotes(now.node));
  };
  const bool is_held = job.at("state") == "held";
  if (action == DRMAA_CONTROL_SUSPEND) {
    require_state(!now.node.empty(), DRMAA_ERRNO_SUSPEND_INCONSISTENT_STATE, id, "running");
    signal(SIGSTOP);
    suspended_.insert(id);
  } else if (action == DRMAA_CONTROL_RESUME) {
    // An earlier session may have suspended a job that is not our own.
    require_state(!now.node.empty() && (suspended_.contains(id) || !own_.contains(id)),
                  DRMAA_ERRNO_RESUME_INCONSISTENT_STATE, id, "suspended");
    signal(SIGCONT);
    suspended_.erase(id);
  } else if (action == DRMAA_CONTROL_HOLD) {
    require_state(now.state < DRMAA_PS_RUNNING, DRMAA_ERRNO_HOLD_INCONSISTENT_STATE, id, "waiting");
    if (!is_held) queue_->call("jobs.hold", {{"job", id}});
  } else if (action == DRMAA_CONTROL_RELEASE) {
    require_state(is_held, DRMAA_ERRNO_RELEASE_INCONSISTENT_STATE, id, "on hold");
    queue_->call("jobs.release", {{"job", id}});
  } else if (!job.contains("ended")) {
    queue_->call("jobs.cancel", {{"job", id}});
    if (suspended_.erase(id) > 0 && !now.node.empty()) signal(SIGCONT);  // so that it can act on its signal
  }
}

std::pair<std::string, JobState> Session::wait(const std::string& id, std::optional<Seconds> timeout) {
  Lock lock(mutex_);
  model::JobId ended = 0;
  const auto find_end = [&] {
    const Ids wanted = id == DRMAA_JOB_IDS_SESSION_ANY ? own_ : Ids{known_id(id)};
    if (wanted.empty()) throw Failure(DRMAA_ERRNO_INVALID_JOB, "the session has no job to wait for");
    const auto has_ended = [&](model::JobId each) { return ends_.contains(each); };
    if (std::ranges::none_of(wanted, has_ended)) refresh(wanted);
    const auto found = std::ranges::find_if(wanted, has_ended);
    if (found != wanted.end()) ended = *found;
    return ended != 0;
  };
  poll_until(lock, find_end, timeout);
  std::pair result{std::to_string(ended), std::move(ends_.at(ended))};
  collect(ended);
  return result;
}

void Session::synchronize(const Words& ids, std::optional<Seconds> timeout, bool dispose) {
  Lock lock(mutex_);
  Ids wanted;
  for (const std::string& id : ids) {
    if (id == DRMAA_JOB_IDS_SESSION_ALL) {
      wanted.insert(own_.begin(), own_.end());
    } else if (!collected_.contains(parse_number<model::JobId>(id).value_or(0))) {
      wanted.insert(known_id(id));
    }
  }
  Ids unfinished = wanted;
  const auto have_all_ended = [&] {
    std::erase_if(unfinished, [&](model::JobId each) { return collected_.contains(each); });
    refresh(unfinished);
    std::erase_if(unfinished, [&](model::JobId each) { return ends_.contains(each); });
    return unfinished.empty();
  };
  poll_until(lock, have_all_ended, timeout);
  for (const model::JobId id : dispose ? wanted : Ids()) collect(id);
}

model::JobId Session::known_id(const std::string& text) const {
  const std::optional<model::JobId> id = parse_number<model::JobId>(text);
  if (!id || *id <= 0 || collected_.contains(*id)) throw no_such_job(text);
  return *id;
}

/// Throws if the scheduler lacks one of them.
std::map<model::JobId, Json> Session::fetch(const Ids& ids) {
  constexpr std::size_t most_in_a_call = 500;
  std::map<model::JobId, Json> jobs;
  for (auto next = ids.begin(); next != ids.end();) {
    std::vector<model::JobId> some;
    while (next != ids.end() && some.size() < most_in_a_call) some.push_back(*next++);
    Json status = queue_->status({{"jobs", some}});
    for (Json& job : status.at("jobs")) {
      if (const model::JobId id = job.at("id"); ids.contains(id)) jobs[id] = std::move(job);
    }
  }
  for (const model::JobId id : ids) {
    if (jobs.contains(id)) continue;
    own_.erase(model::JobId{id});
    throw no_such_job(std::to_string(id));
  }
  return jobs;
}

void Session::refresh(const Ids& ids) {
  Ids open = ids;
  std::erase_if(open, [&](model::JobId id) { return ends_.contains(id); });
  for (const auto& [id, job] : fetch(open)) {
    if (JobState state = state_of(job); state.end) ends_[id] = std::move(state);
  }
}

/// It asks less often the longer it has waited, and outlasts an outage of the scheduler.
void Session::poll_until(Lock& lock, const std::function<bool()>& is_done,
                         std::optional<Seconds> timeout) const {
  const Instant begun = system_clock().monotonic();
  const auto waited = [&] { return system_clock().monotonic() - begun; };
  const auto is_late = [&] { return timeout && waited() >= *timeout; };
  while (true) {
    if (closed_) throw Failure(DRMAA_ERRNO_NO_ACTIVE_SESSION, "the session has ended");
    try {
      if (is_done()) return;
    } catch (const wire::RpcError& error) {
      if (error.fault() != wire::Fault::unavailable || is_late()) throw;
    }
    if (is_late()) throw Failure(DRMAA_ERRNO_EXIT_TIMEOUT, "the time passed before the end came");
    lock.unlock();
    std::this_thread::sleep_for(std::clamp<Seconds>(waited() / 10, Seconds{0.01}, Seconds{1}));
    lock.lock();
  }
}

void Session::collect(model::JobId id) {
  own_.erase(id);
  ends_.erase(id);
  suspended_.erase(id);
  collected_.insert(id);
}

}  // namespace blomers::drmaa
