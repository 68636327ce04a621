#include "dispatch/engines/supervised/supervised_engine.hpp"

#include "core/error.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

SupervisedEngine::SupervisedEngine(wire::EventLoop& loop, ClaimFunction claim, Seconds lost_after)
    : loop_(loop),
      claim_(std::move(claim)),
      lost_after_(lost_after),
      proceed_(loop, [this] { relay_ ? send_waiting() : connect(); }) {}

SupervisedEngine::~SupervisedEngine() {
  if (!relay_) return;
  // With nothing under way, it passes on what it was last sent and ends by itself.
  attempts_.empty() && ready_ ? relay_->send_last("") : relay_->terminate();
}

void SupervisedEngine::start(const Order& order, Listener listener) {
  jobs_.insert(order.folder);
  Attempt& attempt =
      attempts_[order.stem()] = {order, std::move(listener), system_clock().monotonic() - order.age};
  send_again(attempt, Seconds{0});
}

void SupervisedEngine::stop(const Order& order) {
  const auto found = attempts_.find(order.stem());
  if (found == attempts_.end()) return;
  found->second.order.stop = true;
  found->second.order.superseded |= order.superseded;
  if (found->second.phase == Phase::sent) relay_->send(encode(Stop{found->first}));
}

void SupervisedEngine::release(const std::string& job_folder) {
  if (jobs_.erase(job_folder) == 0) return;
  const Release request = release_request(job_folder);
  if (ready_) relay_->send(encode(request));
}

Start SupervisedEngine::start_request(const Attempt& attempt) const {
  Start request{attempt.order, working_folder(attempt.order)};
  request.order.age = system_clock().monotonic() - attempt.given;
  return request;
}

void SupervisedEngine::launch(Attempt& attempt) {
  ready_ ? send_start(attempt, false) : send_again(attempt, Seconds{0});
}

void SupervisedEngine::claim_and_launch(Attempt& attempt) {
  attempt.phase = Phase::preparing;
  claim_(attempt.order, [this, &attempt](bool granted) {
    attempt.order.leased = false;
    granted ? launch(attempt) : finish(attempt, taken_back());
  });
}

void SupervisedEngine::send_again(Attempt& attempt, Seconds delay) {
  attempt.phase = Phase::waiting;
  waiting_.insert(attempt.order.stem());
  proceed_.start(delay);
}

void SupervisedEngine::finish(const Attempt& attempt, const Status& status) {
  attempts_.extract(attempt.order.stem()).mapped().listener(status);
}

void SupervisedEngine::connect() {
  if (attempts_.empty() && given_up_.empty()) return;
  try {
    relay_.emplace(
        loop_, relay_command(),
        Child::Events{[this](std::string_view line) { on_line(line); },
                      [this](int /*status*/, const std::string& errors) { lose_connection(errors); }});
    relay_->send(greeting());
  } catch (const Error& failure) {
    lose_connection(failure.what());
  }
}

void SupervisedEngine::lose_connection(const std::string& cause) {
  relay_.reset();
  const Instant now = system_clock().monotonic();
  const bool was_ready = std::exchange(ready_, false);
  const bool too_long = now - down_since_.emplace(down_since_.value_or(now)) >= lost_after_;
  for (auto& [stem, attempt] : attempts_) {
    if (attempt.phase == Phase::sent) send_again(attempt, Seconds{0});
  }
  for (const std::string& stem : was_ready ? std::set<std::string>() : waiting_) {
    const Attempt& attempt = attempts_.at(stem);
    if (attempt.order.repeated && !too_long) continue;
    if (attempt.order.repeated) given_up_.insert(stem);
    waiting_.erase(stem);
    finish(attempt, failure_to_connect(attempt.order, cause));
  }
  if (attempts_.empty()) down_since_.reset();
  proceed_.start(Seconds{attempts_.empty() ? 30 : was_ready ? 0.2 : 1});
}

void SupervisedEngine::on_line(std::string_view line) {
  if (!ready_) {
    const std::optional<Ready> ready = parse_ready(line);
    if (!ready) return;
    ready_ = true;
    down_since_.reset();
    on_ready(*ready);
    for (const std::string& stem : std::exchange(given_up_, {})) relay_->send(encode(Stop{stem}));
    return proceed_.start(Seconds{0});
  }
  std::optional<Reply> reply = parse_reply(line);
  const auto found = reply ? attempts_.find(reply->stem) : attempts_.end();
  if (!reply || found == attempts_.end() || found->second.phase != Phase::sent) return;
  Attempt& attempt = found->second;
  if (reply->kind == Reply::Kind::absent) {
    attempt.order.repeated = false;
    attempt.given = system_clock().monotonic();  // nothing that was lost before now can have been its record
    send_again(attempt, Seconds{0});
  } else if (reply->kind == Reply::Kind::claim) {
    attempt.order.repeated = false;
    claim_and_launch(attempt);
  } else if (reply->kind != Reply::Kind::status) {
    attempt.replies[reply->kind] = std::move(reply->text);
  } else {
    attempt.order.started |= reply->status.started.has_value();
    if (!reply->status.ended()) return progress(attempt, reply->status);
    attempt.phase = Phase::collecting;
    collect(attempt, reply->status);
  }
}

void SupervisedEngine::send_waiting() {
  if (!ready_) return;
  for (const std::string& stem : std::exchange(waiting_, {})) {
    Attempt& attempt = attempts_.at(stem);
    attempt.phase = Phase::preparing;
    attempt.order.repeated || attempt.order.stop ? send_start(attempt, attempt.order.repeated)
                                                 : prepare(attempt);
  }
}

void SupervisedEngine::send_start(Attempt& attempt, bool probe) {
  Start request = start_request(attempt);
  request.probe = probe;
  relay_->send(encode(std::move(request)));
  attempt.order.repeated = true;
  attempt.phase = Phase::sent;
  attempt.replies.clear();
}

}  // namespace blomers::dispatch
