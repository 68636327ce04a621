#include "scheduler/execution/dispatchers.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/execution/owner_rules.hpp"
#include "scheduler/nodes/host_names.hpp"

namespace blomers::service {
namespace {

/// Whether the dispatcher has the attempt's spool folder, but with another ID, so that it was deleted.
bool has_remade_spool(const Dispatcher& dispatcher, const Attempt& attempt) {
  const auto without_id = [](std::string_view claimant) {
    return claimant.substr(std::min(claimant.find(' '), claimant.size()));
  };
  return dispatcher.leases && dispatcher.claimant != attempt.claimant && dispatcher.host == attempt.host &&
         dispatcher.spool == attempt.spool && !without_id(attempt.claimant).empty() &&
         without_id(dispatcher.claimant) == without_id(attempt.claimant);
}

bool may_follow(const Dispatcher& dispatcher, const Attempt& attempt) {
  if (dispatcher.user != attempt.user || (attempt.leases && !dispatcher.leases)) return false;
  if (!dispatcher.all_jobs && !dispatcher.jobs.contains(attempt.job)) return false;
  return dispatcher.claimant == attempt.claimant ||
         (!attempt.revocable && has_remade_spool(dispatcher, attempt));
}

/// A dispatcher that names its jobs comes first, and then one that is noticed if it hangs. Among equals the
/// oldest stays, so that one which comes and goes takes no work from a steady one.
bool is_preferred(const Dispatcher& newer, const Dispatcher& older) {
  return std::pair{!newer.all_jobs, newer.leases} > std::pair{!older.all_jobs, older.leases};
}

}  // namespace

Dispatchers::Dispatchers(wire::Executor& executor, PersistentQueue& jobs, Planning& planning,
                         nodes::LivePool& pool, Attempts& attempts, NodeAgents& agents, bool leased_orders)
    : jobs_(jobs),
      planning_(planning),
      pool_(pool),
      attempts_(attempts),
      agents_(agents),
      leased_orders_(leased_orders),
      dispatch_timer_(executor.make_timer([this] { dispatch(); })),
      lease_timer_(executor.make_timer([this] { check_leases(); })) {
  jobs.observe_jobs([this] { follow_jobs(); });
  jobs.observe([this] { dispatch_soon(); });
  planning.observe([this] { follow_plan(); });
  follow_jobs();
  for (const auto& [id, job] : jobs.queue().jobs()) {
    stop_cancelled_tasks(job);
    assign(id);
  }
}

SessionId Dispatchers::attach(Dispatcher dispatcher) {
  const auto earlier = std::ranges::find_if(sessions_, [&](const auto& entry) {
    return entry.second.user == dispatcher.user && entry.second.name == dispatcher.name;
  });
  const Dispatcher replaced = earlier != sessions_.end() ? remove(earlier->first) : Dispatcher();
  if (dispatcher.leases && leased_orders_ && !lease_timer_->pending()) lease_timer_->start(Seconds{1});
  const SessionId id = ++last_session_;
  Session& session = sessions_[id] = {std::move(dispatcher), id};
  resolve_key(session);
  for (auto* attempts : {&attempts_.all(), &attempts_.uncollected()}) {
    for (const auto& [attempt_id, attempt] : *attempts) {
      if (attempt.holder == 0 && attempt.user == session.user) attempts_.mark_pending(attempt);
    }
  }
  assign_jobs_of(replaced);
  reassign(session);
  return id;
}

void Dispatchers::detach(SessionId id) {
  if (sessions_.contains(id)) reassign(remove(id));
}

Dispatcher Dispatchers::remove(SessionId id) {
  Session session = std::move(sessions_.extract(id).mapped());
  for (const auto& [job, folder] : session.folders) {
    for (const AttemptId attempt_id : attempts_.of_job(job)) {
      Attempt& attempt = *attempts_.find(attempt_id);
      if (attempt.holder != id) continue;
      attempt.holder = 0;
      attempts_.mark_pending(attempt);
    }
  }
  return std::move(static_cast<Dispatcher&>(session));
}

void Dispatchers::renew(SessionId id) {
  const auto session = sessions_.find(id);
  if (session != sessions_.end() && std::exchange(session->second.silent_seconds, 0) >= suspect_seconds)
    reassign(session->second);
}

void Dispatchers::reassign(const Dispatcher& changed) {
  assign_jobs_of(changed);
  follow_plan();
}

/// It counts its own ticks, so that no lease runs out while the scheduler itself is held up.
void Dispatchers::check_leases() {
  std::vector<SessionId> silent;
  for (auto& [id, session] : sessions_) {
    if (!session.leases) continue;
    lease_timer_->start(Seconds{1});
    if (++session.silent_seconds > lease_seconds) silent.push_back(id);
    if (session.silent_seconds == suspect_seconds) reassign(session);
  }
  for (const SessionId id : silent) {
    const Session& session = sessions_.at(id);
    log::warning("the dispatcher of {} on {} has been silent for {}s, and loses its work", session.user,
                 session.host, lease_seconds);
    const std::function<void()> hang_up = session.hang_up;
    detach(id);
    if (hang_up) hang_up();
  }
}

bool Dispatchers::awaits_report(queue::JobId job) const {
  return std::ranges::any_of(attempts_.of_job(job), [this](AttemptId id) {
    const Attempt& attempt = *attempts_.find(id);
    // A superseded attempt may be one that hangs.
    if (attempt.superseded && attempt.stop_sent) return false;
    return attempt.holder != 0 || attempt.presence == Presence::running || attempt.revoking ||
           session_for(attempt) != 0;
  });
}

void Dispatchers::follow_jobs() {
  const auto& stopping = jobs_.queue().stopping();
  std::erase_if(stopping_, [&](queue::JobId job) { return !stopping.contains(job); });
  for (const auto& [job, queued] : stopping) {
    if (!stopping_.insert(job).second) continue;
    for (const AttemptId id : attempts_.of_job(job)) {
      if (Attempt& attempt = *attempts_.find(id); !attempt.uncollected)
        attempts_.stop(attempt, "its job was cancelled");
    }
  }
  for (auto& [id, session] : sessions_) {
    if (!session.jobs.empty()) continue;
    resolve_key(session);
    for (const queue::JobId job : session.jobs) assign(job);
  }
  for (const queue::JobId id : jobs_.changed_jobs()) {
    if (const queue::QueuedJob* job = jobs_.queue().find(id)) stop_cancelled_tasks(*job);
    assign(id);
  }
}

void Dispatchers::stop_cancelled_tasks(const queue::QueuedJob& job) {
  if (job.cancelling().empty()) return;
  for (const AttemptId id : attempts_.of_job(job.id())) {
    if (Attempt& attempt = *attempts_.find(id);
        !attempt.uncollected && job.cancelling().contains(attempt.task))
      attempts_.stop(attempt, "it was cancelled");
  }
}

void Dispatchers::resolve_key(Session& session) {
  if (session.key.empty() || !session.jobs.empty()) return;
  log::failures_of([&] {
    for (const db::JobRow& row : jobs_.journal().submitted_with(session.user, session.key))
      session.jobs.insert(row.id);
  });
}

/// The job may have left the queue.
void Dispatchers::assign(queue::JobId id) {
  assigned_.erase(id);
  const queue::QueuedJob* const job = jobs_.queue().find(id);
  if (job == nullptr) return;
  const Session* chosen = nullptr;
  for (const auto& [session_id, session] : sessions_) {
    if (session.silent_seconds >= suspect_seconds || session.user != job->job().user) continue;
    if ((session.all_jobs || session.jobs.contains(id)) &&
        (chosen == nullptr || is_preferred(session, *chosen)))
      chosen = &session;
  }
  if (chosen != nullptr) assigned_[id] = chosen->id;
  if (!job->has_commands() || job->lacks_dispatcher() == (chosen == nullptr)) return;
  jobs_.set_has_dispatcher(id, chosen != nullptr);
  // A guarantee must be given back the room that others have been lent.
  const bool is_owed_room = chosen != nullptr && job->job().service_class == model::ServiceClass::guaranteed;
  is_owed_room ? planning_.replan_from_scratch() : planning_.dispatchers_changed();
}

void Dispatchers::assign_jobs_of(const Dispatcher& dispatcher) {
  for (const queue::JobId id : dispatcher.jobs) assign(id);
  if (!dispatcher.all_jobs) return;
  for (const auto& [id, job] : jobs_.queue().jobs()) {
    if (job.job().user == dispatcher.user) assign(id);
  }
}

void Dispatchers::follow_plan() {
  starter_ =
      assigned_.empty() ? queue::TaskStarter() : queue::TaskStarter(planning_.schedule(), jobs_.queue());
  dispatch_soon();
}

void Dispatchers::dispatch() {
  for (const queue::Transition& start : jobs_.start_tasks(starter_)) open_attempt(start, false);
  for (const queue::Transition& start : stragglers_.review(planning_.schedule())) open_attempt(start, true);
  if (const auto due = starter_.next_due()) dispatch_timer_->start(std::min(*due - jobs_.now(), Seconds{10}));
  jobs_.when_saved([this, last = attempts_.last_id()] { send_messages(last); });
}

/// One dispatcher must have both attempts, and must be new enough to drop the results of one. Files that a
/// task names are kept apart only where both work on copies.
bool Dispatchers::may_double(const Attempt& first, const model::Task& task, const std::string& node) const {
  const auto assigned = assigned_.find(first.job);
  if (assigned == assigned_.end() || first.holder != assigned->second) return false;
  const Session& session = sessions_.at(first.holder);
  if (!session.leases || task.execution.writes.empty()) return session.leases;
  const bool is_local =
      first.local || nodes::is_host(pool_.registry(), node, session.host, session.on_scheduler_host);
  return node != first.nodes.front() &&
         (session.claimant.ends_with(" ssh") || (session.claimant.ends_with(" auto") && !is_local));
}

void Dispatchers::open_attempt(const queue::Transition& start, bool extra) {
  const Session& session = sessions_.at(assigned_.at(start.job));
  const std::string& node = start.run.nodes.front();
  Attempt attempt{{.claimant = session.claimant,
                   .host = session.host,
                   .spool = session.spool,
                   .local = nodes::is_host(pool_.registry(), node, session.host, session.on_scheduler_host),
                   .leases = session.leases}};
  attempt.planned_speed = starter_.speed_of(node);
  attempt.revocable = true;
  attempt.extra = extra;
  if (session.leases) attempt.agent = agents_.address_for(node, session.user);
  attempt.watched = leased_orders_ && attempt.agent.has_value();
  attempts_.open(start, std::move(attempt));
}

/// The session that should have the attempt, or 0 if none may.
SessionId Dispatchers::session_for(const Attempt& attempt) const {
  const auto may_take = [&](const Session& session) {
    return session.id != attempt.given_up_by && may_follow(session, attempt);
  };
  if (const auto own = assigned_.find(attempt.job);
      own != assigned_.end() && may_take(sessions_.at(own->second)))
    return own->second;
  const Session* chosen = nullptr;
  for (const auto& [id, session] : sessions_) {
    if (may_take(session) && (chosen == nullptr || is_preferred(session, *chosen))) chosen = &session;
  }
  return chosen != nullptr ? chosen->id : 0;
}

void Dispatchers::send_messages(AttemptId last_saved) {
  Batches batches;
  std::vector<AttemptId> to_revoke;
  for (const AttemptId id : attempts_.take_pending(last_saved)) {
    Attempt* attempt = attempts_.find(id);
    if (attempt == nullptr || attempt->revoking) continue;
    const bool must_stop = !attempt->stop_reason.empty();
    if (attempt->holder == 0) hand_over(*attempt, batches);
    if (attempt->holder != 0 && must_stop && !attempt->stop_sent) add_order(*attempt, batches);
    // Also beside a holder, which may hang.
    if (must_stop && attempt->presence == Presence::running) agents_.stop(*attempt);
    if (attempt->holder != 0 || attempt->uncollected) continue;
    if (attempt->end && !attempt->end->needs_dispatcher) {
      attempts_.conclude(*attempt);
    } else if (attempt->revocable) {
      to_revoke.push_back(id);
    }
  }
  agents_.revoke(to_revoke);
  add_ended_jobs(batches);
  for (const auto& [id, batch] : batches) {
    // Through a copy, since sending may detach the session.
    if (sessions_.contains(id)) std::function(sessions_.at(id).send)(batch);
  }
}

void Dispatchers::hand_over(Attempt& attempt, Batches& batches) {
  attempt.holder = session_for(attempt);
  if (attempt.holder == 0) return;
  Session& session = sessions_.at(attempt.holder);
  session.folders[attempt.job] = attempt.folder;
  if (session.leases) attempts_.note_leases(attempt);
  attempt.revocable &= session.leases && leased_orders_;
  // With its record gone, nothing shows that it has not run.
  attempt.started |= has_remade_spool(session, attempt);
  add_order(attempt, batches);
}

void Dispatchers::add_order(Attempt& attempt, Batches& batches) {
  orders::Order& order = batches[attempt.holder].orders.emplace_back(attempts_.order_for(attempt));
  order.leased = attempt.revocable;
  if (leased_orders_) apply_node_policy(order, pool_, enforces_requests_);  // else it is a lone run
  // A revocation speaks of the first order's epoch, so no leased order may carry a later one.
  if (attempt.leases && !attempt.uncollected)
    order.agent =
        attempt.revocable ? attempt.agent : agents_.address_for(attempt.nodes.front(), attempt.user);
  attempt.order_sent = true;
  attempt.stop_sent = order.stop;
}

void Dispatchers::add_ended_jobs(Batches& batches) {
  for (auto& [id, session] : sessions_) {
    for (auto next = session.folders.begin(); next != session.folders.end();) {
      const auto job = next++;
      const auto is_unfinished = [this](AttemptId attempt) {
        return attempts_.all().contains(attempt) || attempts_.find(attempt)->holder != 0;
      };
      if (jobs_.queue().find(job->first) == nullptr &&
          std::ranges::none_of(attempts_.of_job(job->first), is_unfinished))
        batches[id].ended.push_back(session.folders.extract(job).mapped());
    }
  }
}

}  // namespace blomers::service
