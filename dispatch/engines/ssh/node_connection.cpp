#include "dispatch/engines/ssh/node_connection.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

constexpr std::string_view ready_line = "blomers is ready";

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

/// The job's own folder if the node has it and no files are to be copied; else the job's work folder.
std::string entry_commands(const Order& order, const Route& route) {
  const std::string own = shell_word(working_folder(order).string());
  const std::string copy =
      fmt::format("mkdir -p {0} && cd {0} && mkdir -p -- {1} && cd -- {1}", route.work_folder(order.folder),
                  shell_word(order.execution.directory.empty() ? "." : order.execution.directory));
  return order.staged ? copy : fmt::format("cd {} 2>/dev/null || {{ {}; }}", own, copy);
}

}  // namespace

NodeConnection::NodeConnection(wire::EventLoop& loop, Route route, const Spool& spool, Seconds lost_after)
    : loop_(loop),
      route_(std::move(route)),
      spool_(spool),
      lost_after_(lost_after),
      transfer_(loop, route_),
      proceed_(loop, [this] {
        if (!shell_) return connect();
        for (const std::string& stem : keys_of(attempts_)) advance(stem);
      }) {}

NodeConnection::~NodeConnection() {
  if (!shell_) return;
  // With nothing under way, the shell finishes what it was last told and ssh ends by itself.
  attempts_.empty() && ready_ ? shell_->send_last("") : shell_->terminate();
}

void NodeConnection::start(const Order& order, Engine::Listener listener) {
  jobs_.insert(order.folder);
  attempts_.insert({order.stem(), {order, std::move(listener), system_clock().monotonic() - order.age}});
  proceed_.start(Seconds{0});
}

void NodeConnection::stop(const Order& order) {
  const auto found = attempts_.find(order.stem());
  if (found == attempts_.end()) return;
  found->second.order.stop = true;
  if (found->second.phase == Phase::sent) send_stop(found->first);
}

void NodeConnection::release(const std::string& job_folder) {
  transfer_.forget(job_folder);
  // Only copies go: a job that named no files may have left its only results in its work folder.
  if (jobs_.erase(job_folder) > 0 && ready_) {
    shell_->send(fmt::format("[ ! -e {0}.copies ] || rm -rf {0} &\n", route_.work_folder(job_folder)));
  }
}

void NodeConnection::connect() {
  if (attempts_.empty() && given_up_.empty()) return;
  try {
    std::error_code ignored;
    std::filesystem::remove(route_.control, ignored);
    shell_.emplace(
        loop_, Spawn{route_.command_line("sh", true)},
        Child::Events{[this](std::string_view line) { on_line(line); },
                      [this](int /*status*/, const std::string& errors) { lose_connection(errors); }});
    shell_->send(fmt::format("echo; echo {}\n", ready_line));
  } catch (const Error& failure) {
    lose_connection(failure.what());
  }
}

void NodeConnection::lose_connection(const std::string& cause) {
  shell_.reset();
  const Instant now = system_clock().monotonic();
  const bool was_ready = std::exchange(ready_, false);
  if (!down_since_) down_since_ = now;
  for (const std::string& stem : keys_of(attempts_)) {
    Attempt& attempt = attempts_.at(stem);
    if (attempt.phase == Phase::sent) attempt.phase = Phase::waiting;
    if (attempt.phase != Phase::waiting || was_ready) continue;
    if (!attempt.order.repeated) {
      finish(stem, {.outcome = Outcome::unreachable, .message = cause});
    } else if (now - *down_since_ >= lost_after_) {
      given_up_.insert(stem);
      finish(stem, {.outcome = Outcome::lost,
                    .message = "its node no longer answers, and may still be running it",
                    .remote = true});
    }
  }
  if (attempts_.empty()) down_since_.reset();
  proceed_.start(Seconds{attempts_.empty() ? 30 : 1});
}

void NodeConnection::on_line(std::string_view line) {
  if (line == ready_line) {
    ready_ = true;
    down_since_.reset();
    for (const std::string& stem : std::exchange(given_up_, {})) send_stop(stem);
    return proceed_.start(Seconds{0});
  }
  const auto found = attempts_.find(line.substr(0, line.find(' ')));
  if (found == attempts_.end() || found->second.phase != Phase::sent) return;
  Attempt& attempt = found->second;
  const std::string_view message = line.substr(line.find(' ') + 1);
  if (message == "logs") {
    attempt.has_logs = true;
  } else if (message == "absent") {
    attempt.order.repeated = false;
    attempt.phase = Phase::waiting;
    proceed_.start(Seconds{0});
  } else if (std::optional<Status> status = orders::parse_status_line(message)) {
    if (status->ended()) return collect(attempt, *status);
    status->remote = true;
    attempt.listener(*status);
  }
}

void NodeConnection::advance(const std::string& stem) {
  const auto found = attempts_.find(stem);
  if (!ready_ || found == attempts_.end() || found->second.phase != Phase::waiting) return;
  Attempt& attempt = found->second;
  if (attempt.order.repeated || attempt.order.stop) return send_supervisor(attempt, attempt.order.repeated);
  attempt.phase = Phase::delivering;
  transfer_.deliver_inputs(attempt.order, [this, &attempt](const std::string& failure) {
    attempt.phase = Phase::waiting;
    if (!ready_) return;
    if (failure.empty()) return send_supervisor(attempt, false);
    finish(attempt.order.stem(), {.outcome = Outcome::error, .message = failure});
  });
}

void NodeConnection::send_supervisor(Attempt& attempt, bool probe) {
  Order& order = attempt.order;
  order.age = system_clock().monotonic() - attempt.given;
  if (order.stop) send_stop(order.stem());
  std::string enter = entry_commands(order, route_);
  if (order.staged) enter += fmt::format(" && : >{}.copies", route_.work_folder(order.folder));
  const std::string script =
      supervisor_script(order, probe ? SupervisorMode::probe : SupervisorMode::start, route_.spool(), enter);
  // Through a subshell that ends at once, so that no finished supervisor lingers as a zombie of this shell.
  shell_->send(fmt::format("(printf '%s\\n' {} | sh &)\n", shell_word(script)));
  order.repeated = true;
  attempt.phase = Phase::sent;
}

void NodeConnection::send_stop(const std::string& stem) {
  shell_->send(fmt::format("(umask 077; stop={}/{}.stop; mkdir -p \"${{stop%/*}}\"; : >\"$stop\")\n",
                           route_.spool(), shell_word(stem)));
}

void NodeConnection::collect(Attempt& attempt, const Status& status) {
  attempt.phase = Phase::collecting;
  const auto with_outputs = [this, &attempt, ended = status](const std::string& log_failure) {
    Status last = ended;
    last.remote = !log_failure.empty();
    // A task that was stopped may have saved its state among its outputs.
    const bool wanted = last.succeeded() || last.outcome == Outcome::stopped;
    if (!wanted || attempt.order.execution.writes.empty()) return finish(attempt.order.stem(), last);
    transfer_.collect_outputs(attempt.order, [this, &attempt, last](const std::string& failure) mutable {
      if (!failure.empty() && last.succeeded()) {
        last.outcome = Outcome::error;
        last.message = failure;
      }
      finish(attempt.order.stem(), last);
    });
  };
  if (!attempt.has_logs) return with_outputs("");
  transfer_.collect_logs(attempt.order, spool_.root(), with_outputs);
}

void NodeConnection::finish(const std::string& stem, const Status& status) {
  attempts_.extract(stem).mapped().listener(status);
}

}  // namespace blomers::dispatch
