#include "scheduler/execution/dispatchers.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/text.hpp"

namespace blomers::service {
namespace {

std::string first_label(std::string_view host) {
  return to_lower(host.substr(0, host.find('.')));
}

}  // namespace

Dispatchers::Dispatchers(wire::Executor& executor, PersistentQueue& jobs, Planning& planning,
                         nodes::LivePool& pool, Attempts& attempts)
    : clock_(executor),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      attempts_(attempts),
      dispatch_timer_(executor.make_timer([this] { dispatch(); })) {
  jobs.observe([this] { dispatch_timer_->start(Seconds{0}); });
  planning.observe([this] { assign_jobs(); });
}

Dispatchers::SessionId Dispatchers::attach(Dispatcher dispatcher) {
  const std::string name = dispatcher.user + '/' + dispatcher.name;
  if (const auto earlier = sessions_.find(name); earlier != sessions_.end()) detach(earlier->second.id);
  sessions_[name] = {std::move(dispatcher), ++last_session_};
  assign_jobs();
  return last_session_;
}

void Dispatchers::detach(SessionId id) {
  const auto session = std::ranges::find(sessions_, id, [](const auto& entry) { return entry.second.id; });
  if (session == sessions_.end()) return;
  for (auto& [attempt_id, attempt] : attempts_.all()) {
    if (attempt.dispatcher == session->first) attempt.dispatcher.clear();
  }
  sessions_.erase(session);
  assign_jobs();
}

bool Dispatchers::awaits_report(queue::JobId job) const {
  return std::ranges::any_of(attempts_.all(), [&](const auto& entry) {
    return entry.second.job == job && session_for(entry.second) != nullptr;
  });
}

/// A dispatcher that names a job comes before one for all of the user's jobs.
void Dispatchers::assign_jobs() {
  std::map<std::string_view, const Session*> by_user;
  assigned_.clear();
  for (auto& [name, session] : sessions_) {
    if (session.all_jobs) by_user[session.user] = &session;
    if (!session.key.empty() && session.jobs.empty()) {
      // A failed read must not stop the assignment halfway. It is tried again with the next.
      log::failures_of([this, &waiting = session] {
        for (const db::JobRow& row : jobs_.journal().submitted_with(waiting.user, waiting.key))
          waiting.jobs.insert(row.id);
      });
    }
    for (const queue::JobId id : session.jobs) {
      const queue::QueuedJob* job = jobs_.queue().find(id);
      if (job != nullptr && job->job().user == session.user) assigned_[id] = &session;
    }
  }
  for (const auto& [id, job] : jobs_.queue().jobs()) {
    if (const auto found = by_user.find(job.job().user); found != by_user.end())
      assigned_.emplace(id, found->second);
  }
  starter_ = assigned_.empty() ? queue::TaskStarter()
                               : queue::TaskStarter(planning_.schedule(), jobs_.queue(),
                                                    std::bind_front(&Dispatchers::has_dispatcher, this));
  dispatch_timer_->start(Seconds{0});
}

void Dispatchers::dispatch() {
  for (const queue::Transition& start : jobs_.start_tasks(starter_)) {
    const Session& session = *assigned_.at(start.job);
    const std::string& node = start.run.nodes.front();
    Attempt& attempt = attempts_.open(start, {.claimant = session.claimant,
                                              .host = session.host,
                                              .spool = session.spool,
                                              .local = is_local(session, node)});
    attempt.speed = attempt.planned_speed = starter_.speed_of(node);
  }
  if (const auto due = starter_.next_due())
    dispatch_timer_->start(std::min(*due - clock_.utc(), Seconds{10}));
  const std::int64_t last = attempts_.all().empty() ? 0 : attempts_.all().rbegin()->first;
  jobs_.when_saved([this, last] { send_orders(last); });
}

/// The name of a session that may take the attempt, preferring one that names its job. Null if there is none.
const std::string* Dispatchers::session_for(const Attempt& attempt) const {
  const std::string* found = nullptr;
  for (const auto& [name, session] : sessions_) {
    if (session.user != attempt.user || session.claimant != attempt.claimant) continue;
    if (session.jobs.contains(attempt.job)) return &name;
    if (session.all_jobs) found = &name;
  }
  return found;
}

bool Dispatchers::is_local(const Dispatcher& dispatcher, const std::string& node) const {
  if (first_label(node) == first_label(dispatcher.host)) return true;
  const nodes::LiveNode* live = pool_.registry().find(node);
  return dispatcher.on_scheduler_host && live != nullptr && nodes::has_loopback_agent(*live);
}

void Dispatchers::send_orders(std::int64_t last_saved) {
  std::map<std::string, OrderBatch> batches;
  for (auto& [id, attempt] : attempts_.all()) {
    if (id > last_saved) break;
    if (jobs_.queue().find(attempt.job) == nullptr) attempt.stop_reason = "its job was cancelled";
    if (!attempt.dispatcher.empty() && attempt.stop_sent == !attempt.stop_reason.empty()) continue;
    const std::string* name = attempt.dispatcher.empty() ? session_for(attempt) : &attempt.dispatcher;
    if (name == nullptr) continue;
    attempt.stop_sent = batches[*name].orders.emplace_back(attempts_.order_for(attempt)).stop;
    attempt.order_sent = true;
    attempt.dispatcher = *name;
    sessions_.at(*name).folders[attempt.job] = attempt.folder;
  }
  for (auto& [name, session] : sessions_) {
    for (auto next = session.folders.begin(); next != session.folders.end();) {
      const auto job = next++;
      if (jobs_.queue().find(job->first) == nullptr && attempts_.count_of(job->first) == 0)
        batches[name].ended.push_back(session.folders.extract(job).mapped());
    }
  }
  for (const auto& [name, batch] : batches) {
    // Through a copy, since sending may detach the session.
    if (sessions_.contains(name)) std::function(sessions_.at(name).send)(batch);
  }
}

}  // namespace blomers::service
