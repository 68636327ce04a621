#include "dispatch/supervisor/supervisor.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "dispatch/supervisor/records/attempt_files.hpp"
#include "dispatch/supervisor/relay.hpp"
#include "dispatch/supervisor/work_folder.hpp"
#include "protocol/orders/vacating.hpp"

namespace blomers::dispatch {
namespace {

using orders::Outcome;
using orders::Status;

constexpr Seconds poll_period{0.25};
/// Logs up to this size go back with the attempt's end.
constexpr Bytes largest_inline_logs = kibibytes(64);

Seconds uptime() {
  timespec time{};
  ::clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec);
}

}  // namespace

Supervisor::Supervisor(wire::EventLoop& loop, Spool spool, FileDescriptor listener,
                       FileDescriptor first_client)
    : loop_(loop),
      spool_(std::move(spool)),
      journal_(spool_),
      tasks_(loop, spool_,
             {.changed = std::bind_front(&Supervisor::on_status, this),
              .began =
                  [this](const std::string& stem) {
                    report(attempts_.at(stem), attempts_.at(stem).status, false);
                  },
              .room = [this] { on_launcher_room(); }}),
      listener_(std::move(listener)),
      poll_(loop, [this] { poll(); }),
      touch_(loop, [this] { touch_journals(); }) {
  touch_.repeat(Seconds{3600});
  if (listener_)
    connecting_.emplace(loop, wire::Watch::Kind::readable, listener_.get(), [this] { accept_client(); });
  loop.on_signal(SIGTERM, [this] { shut_down(); });
  add_client(std::move(first_client));
}

bool Supervisor::idle() const {
  const auto has_unsent = [](const auto& agent) { return agent.second.has_unsent(); };
  const auto has_left = [this](const auto& client) { return shutting_down_ && client->stream.unsent() == 0; };
  return attempts_.empty() && std::ranges::all_of(clients_, has_left) && journal_.is_flushed() &&
         std::ranges::none_of(agents_, has_unsent);
}

// Requests.

void Supervisor::accept_client() {
  FileDescriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (socket && is_own_user(socket)) add_client(std::move(socket));
}

void Supervisor::add_client(FileDescriptor socket) {
  ::fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  const auto client = clients_.insert(clients_.end(), std::make_shared<Client>(loop_, std::move(socket)));
  const auto close = [this, client] {
    read_requests(*client);
    poll_.start(poll_period);
    for (auto& [path, agent] : agents_) agent.flush();  // only they can tell the scheduler now
    clients_.erase(client);
  };
  (*client)->stream.notify({.progress = [this, client] { read_requests(*client); },
                            .ended = close,
                            .failed = [close](const std::string& /*cause*/) { close(); }});
  Ready ready{.spool = spool_.root()};
  try {
    ready.spool_id = spool_.id();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Each attempt will say what is wrong.
  }
  (*client)->stream.write(format_ready(ready) + '\n');
}

void Supervisor::read_requests(const std::shared_ptr<Client>& client) {
  while (const std::optional<std::string> line = client->stream.take_line()) {
    Request request;
    try {
      request = parse_request(*line);
    } catch (const InputError&) {
      continue;  // our own dispatchers send none, and there is no attempt to fail
    }
    if (auto* const order = std::get_if<Start>(&request)) {
      start(client, std::move(*order));
    } else if (const auto* const stopping = std::get_if<Stop>(&request)) {
      if (!stop(stopping->stem)) spool_.ask_to_stop(stopping->stem);
    } else if (const auto* const ended = std::get_if<Release>(&request)) {
      release(*ended);
    } else {
      client->environment = std::make_shared<SetEnvironment>(std::get<SetEnvironment>(std::move(request)));
    }
  }
}

void Supervisor::start(const std::shared_ptr<Client>& client, Start request) {
  const std::string stem = request.order.stem();
  const auto known = attempts_.find(stem);
  if (known == attempts_.end()) {
    // The processes of a batch job must stay in the cgroups that its system has given it.
    const auto names_job = [](const std::string& entry) { return entry.starts_with("SLURM_JOB_ID="); };
    if (std::ranges::any_of(client->environment->entries, names_job)) request.order.policy.cgroup.clear();
    const Timestamp given = system_clock().utc() - request.order.age;
    return advance(attempts_[stem] = {std::move(request), given, client->environment, {client}});
  }
  Attempt& attempt = known->second;
  if (attempt.request.order.task != request.order.task) {
    const Status clash{.outcome = Outcome::stopped,
                       .message = "an older task with its number is still running"};
    return client->stream.write(format_reply({.stem = stem, .status = clash}) + '\n');
  }
  std::erase_if(attempt.clients, [](const auto& other) { return other.expired(); });
  attempt.clients.push_back(client);
  if (attempt.state != State::awaiting_permit && attempt.state != State::awaiting_launcher)
    send(attempt, {.status = attempt.status});
  if (request.order.stop) stop(stem);
}

bool Supervisor::stop(const std::string& stem) {
  const auto found = attempts_.find(stem);
  if (found == attempts_.end()) return false;
  found->second.request.order.stop = true;  // for the other states, when they are next looked at
  tasks_.stop(stem);
  if (!poll_.pending()) poll_.start(poll_period);
  return true;
}

void Supervisor::release(const Release& request) {
  journal_.close(request.job_folder);
  if (request.last_use.empty()) return;
  removals_.remove_if(
      [](const auto& removal) { return removal.wait_for(Seconds{0}) == std::future_status::ready; });
  removals_.push_back(std::async(std::launch::async, &WorkFolder::remove_unless_used_since,
                                 WorkFolder(spool_, request.job_folder), request.last_use));
}

/// As when the machine shuts down. Attempts that we only follow are left to their own supervisors.
void Supervisor::shut_down() {
  shutting_down_ = true;
  connecting_.reset();
  listener_ = {};
  std::erase_if(attempts_, [](const auto& entry) { return entry.second.state == State::following; });
  for (const auto& [stem, attempt] : attempts_) stop(stem);
}

// The way to a start.

/// Takes the next step for an attempt that we do not run.
void Supervisor::advance(Attempt& attempt, Step step) {
  try {
    (this->*step)(attempt);
  } catch (const SpoolFull& full) {
    if (attempt.request.order.stop && !attempt.request.order.repeated)
      return conclude(attempt, {Outcome::stopped});
    attempt.state = State::awaiting_room;
    const Status waiting = waiting_for_room(full);
    if (std::exchange(attempt.status, waiting).message != waiting.message) send(attempt, {.status = waiting});
    if (!poll_.pending()) poll_.start(poll_period);
  } catch (const std::exception& failure) {
    // An error would be retried, and one whose record cannot be read may be running.
    const Outcome outcome = attempt.request.order.repeated ? Outcome::unknown : Outcome::error;
    conclude(attempt, {.outcome = outcome, .message = failure.what()});
  }
}

void Supervisor::decide(Attempt& attempt) {
  orders::Order& order = attempt.request.order;
  std::optional<Record> record = journal_.find(order);
  if (!record && order.repeated) record = AttemptFiles(spool_, order).find();
  if (record) return follow(attempt, *record);
  if (const auto doubt = reason_to_doubt(attempt))
    return conclude(attempt, {.outcome = Outcome::unknown, .message = *doubt});
  if (attempt.request.probe) return drop(attempt, {.kind = Reply::Kind::absent});
  if (!order.leased || attempt.has_permit || order.stop || shutting_down_) return begin(attempt);
  attempt.state = State::awaiting_permit;
  if (!order.agent || !agent_at(order.agent->socket).ask_permit(order))
    drop(attempt, {.kind = Reply::Kind::claim});
}

/// For one that had no record. The journal's claim finds any that another supervisor has made since.
void Supervisor::begin(Attempt& attempt) {
  const orders::Order& order = attempt.request.order;
  const bool is_stopped = order.stop || shutting_down_;
  const bool is_paused = restraint_for(order) != Restraint::none;
  if (!is_stopped && !is_paused && !tasks_.has_room(order.policy)) {
    attempt.state = State::awaiting_launcher;
    return launch_queue_.push_back(order.stem());
  }
  if (!is_stopped && !is_paused && !spool_.is_asked_to_stop(order.stem())) return launch(attempt);
  const Status stopped{.outcome = Outcome::stopped,
                       .message = std::string(is_paused && !is_stopped ? orders::vacated_message : "")};
  journal_.claim(order, stopped) ? conclude(attempt, stopped) : decide(attempt);
}

void Supervisor::follow(Attempt& attempt, const Record& record) {
  orders::Order& order = attempt.request.order;
  order.started = order.repeated = true;
  attempt.has_permit = false;  // the agent must go on counting it as started
  if (record.status.ended()) return conclude(attempt, record.status);
  if (record.orphaned && journal_.claim(order, record.status)) {
    tasks_.adopt(order, record.status.started.value_or(system_clock().utc()));
    attempt.state = State::running;
    if (order.stop) tasks_.stop(order.stem());
    restrain(attempt);
    return set_status(attempt, record.status);
  }
  if (order.stop) spool_.ask_to_stop(order.stem());
  if (std::exchange(attempt.state, State::following) != State::following ||
      record.status.real != attempt.status.real)
    send(attempt, {.status = attempt.status = record.status});
  if (!poll_.pending()) poll_.start(poll_period);
}

/// Why an attempt that has no record may have been started all the same.
std::optional<std::string> Supervisor::reason_to_doubt(const Attempt& attempt) const {
  const orders::Order& order = attempt.request.order;
  if (!order.repeated) return std::nullopt;
  if (order.started || spool_.lost_records_since(order.folder, attempt.given))
    return "its record was deleted from the spool " + spool_.root().string();
  if (order.step.empty() && order.age > uptime()) return "the machine restarted, and has no record of it";
  return std::nullopt;
}

void Supervisor::launch(Attempt& attempt) {
  const orders::Order& order = attempt.request.order;
  const WorkFolder work(spool_, order.folder);
  const bool in_work_folder = WorkFolder::is_needed_by(attempt.request);
  TaskRunner::Launch launch{in_work_folder ? work.prepare(spool_, order).string() : attempt.request.folder,
                            attempt.environment->entries, tasks_.open_logs(order), system_clock().utc()};
  const Status running{.started = launch.started};
  if (!journal_.claim(order, running)) return decide(attempt);
  attempt.has_permit = false;
  attempt.state = State::running;
  if (in_work_folder) work.note_use();
  try {
    tasks_.start(order, std::move(launch));
  } catch (const Error& failure) {
    return on_status(order.stem(), {.outcome = Outcome::error, .message = failure.what()});
  }
  // Clients hear of it at its first sample, so a short task costs them one reply.
  report(attempt, attempt.status = running, false);
}

void Supervisor::on_permit(const std::string& stem, bool permitted) {
  const auto found = attempts_.find(stem);
  if (found == attempts_.end() || found->second.state != State::awaiting_permit) return;
  if (!permitted) return drop(found->second, {.kind = Reply::Kind::claim});
  found->second.has_permit = true;
  advance(found->second, &Supervisor::begin);
}

void Supervisor::on_launcher_room() {
  for (std::size_t left = launch_queue_.size(); left > 0; --left) {
    const std::string stem = std::move(launch_queue_.front());
    launch_queue_.pop_front();
    const auto found = attempts_.find(stem);
    if (found == attempts_.end() || found->second.state != State::awaiting_launcher) continue;
    advance(found->second, &Supervisor::begin);
    if (launch_queue_.size() < left) continue;
    // There is no room yet, and it keeps its place.
    launch_queue_.pop_back();
    return launch_queue_.push_front(stem);
  }
}

void Supervisor::on_status(const std::string& stem, Status status) {
  Attempt& attempt = attempts_.at(stem);
  if (!status.ended()) return set_status(attempt, status);
  if (attempt.vacating && status.outcome == Outcome::stopped) status.message = orders::vacated_message;
  const orders::Order& order = attempt.request.order;
  if (WorkFolder::is_needed_by(attempt.request)) WorkFolder(spool_, order.folder).note_use();
  journal_.finish(order, status);
  conclude(attempt, status);
}

/// Looks again at all that waits for something that sends us no event.
void Supervisor::poll() {
  bool again = !journal_.flush();
  for (auto next = attempts_.begin(); next != attempts_.end();) {
    Attempt& attempt = next++->second;
    const bool may_leave_queue = attempt.state == State::awaiting_launcher && attempt.request.order.stop;
    if (attempt.state == State::following || attempt.state == State::awaiting_room || may_leave_queue)
      advance(attempt);
  }
  // So that `idle` is tested while we stay only for an agent.
  again |= attempts_.empty() && clients_.empty();
  if (again) poll_.start(poll_period);
}

/// A task may be silent for weeks, and its job's folder must not be pruned as old.
void Supervisor::touch_journals() const {
  for (const auto& [stem, attempt] : attempts_)
    ::utimensat(AT_FDCWD, spool_.journal_path(attempt.request.order.folder).c_str(), nullptr, 0);
}

// The node's owner.

Restraint Supervisor::restraint_for(const orders::Order& order) const {
  const auto agent = order.agent ? agents_.find(order.agent->socket) : agents_.end();
  return order.agent && agent != agents_.end() ? agent->second.restraint_for(order.agent->epoch)
                                               : Restraint::none;
}

void Supervisor::restrain(Attempt& attempt) {
  const orders::Order& order = attempt.request.order;
  const Restraint restraint = restraint_for(order);
  tasks_.set_frozen(order.stem(), restraint != Restraint::none);
  if (restraint != Restraint::vacate || !order.execution.restartable || order.stop) return;
  attempt.vacating = true;
  tasks_.stop(order.stem());
}

// Replies and reports.

void Supervisor::set_status(Attempt& attempt, const Status& status) {
  attempt.status = status;
  send(attempt, {.status = status});
  report(attempt, status, false);
}

void Supervisor::conclude(Attempt& attempt, Status status) {
  bool has_files = false;
  if (status.started && WorkFolder::is_needed_by(attempt.request)) {
    has_files = attempt.request.order.staged || WorkFolder(spool_, attempt.request.order.folder).has_files();
    send(attempt, {.kind = has_files ? Reply::Kind::files : Reply::Kind::elsewhere});
  }
  status.remote = attempt.request.remote && send_logs(attempt);
  if (!attempt.has_permit) report(attempt, status, has_files);
  if (!poll_.pending()) poll_.start(poll_period);
  drop(attempt, {.status = std::move(status)});
}

/// Whether there are any.
bool Supervisor::send_logs(const Attempt& attempt) const {
  const std::string stem = spool_.stem_path(attempt.request.order);
  const Bytes size = TaskLogs(stem).size();
  if (size.count == 0) return false;
  const auto send_file = [&](const std::string& path, Reply::Kind kind) {
    if (::access(path.c_str(), F_OK) == 0)
      send(attempt, {.kind = kind, .text = read_file(path, largest_inline_logs)});
  };
  try {
    if (size <= largest_inline_logs) {
      send_file(stem + ".out", Reply::Kind::output);
      send_file(stem + ".err", Reply::Kind::errors);
      return true;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // Copying them will work, or will say what is wrong.
  }
  send(attempt, {.kind = Reply::Kind::logs});
  return true;
}

void Supervisor::drop(Attempt& attempt, Reply reply) {
  const orders::Order& order = attempt.request.order;
  if (attempt.has_permit && order.agent) agent_at(order.agent->socket).withdraw(order.stem());
  send(attempt, std::move(reply));
  attempts_.erase(order.stem());
}

void Supervisor::send(const Attempt& attempt, Reply reply) {
  constexpr std::size_t backlog_of_a_stopped_client = 1 << 20;
  const bool is_progress = reply.kind == Reply::Kind::status && !reply.status.ended();
  reply.stem = attempt.request.order.stem();
  const std::string line = format_reply(reply) + '\n';
  for (const std::weak_ptr<Client>& each : attempt.clients) {
    const std::shared_ptr<Client> client = each.lock();
    if (client && (!is_progress || client->stream.unsent() <= backlog_of_a_stopped_client))
      client->stream.write(line);
  }
}

void Supervisor::report(const Attempt& attempt, Status status, bool has_files) {
  const orders::Order& order = attempt.request.order;
  // Of an attempt that we never saw started, another supervisor may know more.
  if (!order.agent || (!status.started && attempt.state != State::running)) return;
  status.remote |= attempt.request.remote && !status.ended();
  agent_at(order.agent->socket)
      .report(report_on(order, std::move(status), tasks_.root_of(order.stem()), has_files));
}

AgentLink& Supervisor::agent_at(const std::string& socket) {
  if (const auto found = agents_.find(socket); found != agents_.end()) return found->second;
  const auto restrain_all = [this] {
    for (auto& [stem, attempt] : attempts_) {
      if (attempt.state == State::running) restrain(attempt);
    }
  };
  AgentLink::Events events{std::bind_front(&Supervisor::on_permit, this),
                           std::bind_front(&Supervisor::stop, this), restrain_all};
  return agents_.try_emplace(socket, loop_, socket, std::move(events)).first->second;
}

}  // namespace blomers::dispatch
