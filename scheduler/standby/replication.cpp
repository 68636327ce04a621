#include "scheduler/standby/replication.hpp"

#include <utility>

#include "core/log.hpp"

namespace blomers::standby {
namespace {

/// A standby that is this near is awaited. Under load, it would never be level otherwise.
constexpr Position near_enough = 256 << 10;

}  // namespace

Replication::Replication(wire::EventLoop& loop, db::Database& database, PairRecord& record,
                         const RoleSettings& settings, Events events)
    : loop_(loop),
      database_(database),
      record_(record),
      settings_(settings),
      events_(std::move(events)),
      flush_(loop, [this] { recorder_.flush(); }),
      renewal_(loop,
               [this] {
                 if (!election_->is_busy()) lead(false, [](const std::string&) {});
               }),
      recorder_(database, {.changed = std::bind_front(&Replication::append, this), .flush_needed = [this] {
                             if (record_.in_step) loop_.output_gate().hold_until(position_ + 1);
                             flush_.start(Seconds{0});
                           }}) {
  // The last process may have committed what the standby never got.
  if (record.in_step) loop.output_gate().hold_until(position_);
  if (!record.automatic) return;
  election_.emplace(loop, settings.standby.etcd, record.pair);
  lead(false, [](const std::string&) {});
  renewal_.repeat(settings.standby.etcd.lease / 4);
}

void Replication::connect(std::shared_ptr<const tls::Context> context) {
  const std::optional<wire::Endpoint> endpoint = record_.peer_endpoint();
  if (!endpoint) return;
  sender_.emplace(loop_, record_, wire::Target{*endpoint, std::move(context)}, settings_.standby.timeout,
                  settings_.state_dir, position_,
                  Sender::Events{std::bind_front(&Replication::take_stored, this),
                                 std::bind_front(&Replication::take_absence, this), [this] { send_copy(); },
                                 events_.outranked, events_.described});
}

void Replication::use_tls(std::shared_ptr<const tls::Context> context) {
  if (sender_) sender_->use_tls(std::move(context));
}

void Replication::release_standby(const std::function<void(const std::string&)>& done) {
  go_alone([this, done](const std::string& error) {
    if (error.empty()) sender_.reset();
    done(error);
  });
}

void Replication::halt() {
  running_.reset();
  renewal_.cancel();
}

void Replication::append(std::string_view changes) {
  std::string frame;
  db::append_part(frame, changes);
  position_ += frame.size();
  if (record_.in_step) loop_.output_gate().hold_until(position_);
  if (sender_) sender_->append(std::move(frame), record_.in_step);
}

void Replication::send_copy() {
  if (!running_) return;
  log::info("sending the standby a copy");
  state_ = State::copying;
  // If that fails, clients wait for the copy.
  go_alone([](const std::string&) {});
  recorder_.flush();
  sender_->send_copy(db::Snapshot(database_.file()));
}

void Replication::take_stored(Position position, std::optional<int> ticket) {
  loop_.output_gate().release(position);
  if (!running_ || going_alone_ > 0) return;
  if (!confirmed_) state_ = State::catching_up;
  if (!record_.in_step && ticket && position_ - position <= near_enough) {
    recorder_.flush();
    save_in_step(true);
    awaited_since_ = position_;
  }
  if (!record_.in_step || position < awaited_since_) return;
  if (state_ == State::in_step && ticket) sender_->confirm(*ticket);
  if (std::exchange(confirmed_, true)) return;
  lead(false, [this, ticket](const std::string&) {
    if (!confirmed_) return;
    state_ = State::in_step;
    if (ticket) sender_->confirm(*ticket);
    events_.in_step();
  });
}

void Replication::take_absence(const std::string& cause) {
  if (!running_) return;
  cause_ = cause;
  state_ = State::lost;
  confirmed_ = false;
  if (!record_.in_step) return events_.lost(cause);
  if (going_alone_ > 0) return;
  const auto gone_alone = [this](const std::string& error) {
    error.empty() ? events_.lost(cause_) : events_.cut_off(error);
  };
  if (election_) return go_alone(gone_alone);
  ++going_alone_;
  events_.check_reach([this, running = std::weak_ptr(running_), gone_alone](bool reaches_pool) {
    if (running.expired()) return;
    --going_alone_;
    reaches_pool ? go_alone(gone_alone) : gone_alone("no node on another machine answers either");
  });
}

void Replication::go_alone(const Done& done) {
  confirmed_ = false;
  if (!record_.in_step) return done("");
  ++going_alone_;
  lead(true, [this, done](std::string error) {
    --going_alone_;
    try {
      if (error.empty()) open_gate();
    } catch (const Error& failure) {
      error = failure.what();
    }
    done(error);
  });
}

void Replication::open_gate() {
  save_in_step(false);
  recorder_.flush();
  loop_.output_gate().release(position_);
}

/// With no etcd there is nothing to record, and it succeeds at once.
void Replication::lead(bool fence, const Done& done) {
  if (!election_) return done("");
  const Election::Record claim{record_.term, record_.self.id, confirmed_ ? record_.peer->id : ""};
  election_->lead(claim, fence, [this, claim, done](const Election::Outcome& outcome) {
    if (!running_) return;
    if (outcome.error.empty() != etcd_error_.empty())
      outcome.error.empty() ? log::info("etcd answers again") : log::warning("{}", outcome.error);
    etcd_error_ = outcome.error;
    if (outcome.error.empty() && outcome.record != claim) return events_.outranked(outcome.record.term);
    done(outcome.error);
  });
}

void Replication::save_in_step(bool in_step) {
  PairRecord changed = record_;
  changed.in_step = in_step;
  changed.save(settings_.state_dir);
  record_.in_step = in_step;
}

}  // namespace blomers::standby
