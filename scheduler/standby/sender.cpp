#include "scheduler/standby/sender.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "db/scheduler/schema.hpp"
#include "scheduler/standby/pairing/base64.hpp"

namespace blomers::standby {
namespace {

/// Each tick sends a heartbeat. Counting them, not the time, keeps a pause of our own from counting.
constexpr int ticks_in_timeout = 8;
constexpr std::size_t bytes_at_once = 256 << 10;
constexpr std::uint64_t longest_backlog = 1 << 30;
constexpr std::uint64_t longest_backlog_unconnected = 32 << 20;
/// The standby syncs the whole copy, and reads each page.
constexpr Seconds longest_installation{900};

}  // namespace

Sender::Sender(wire::EventLoop& primary_loop, PairRecord record, wire::Target standby, Seconds timeout,
               std::filesystem::path folder, Position start, Events events)
    : primary_loop_(primary_loop),
      record_(std::move(record)),
      timeout_(timeout),
      folder_(std::move(folder)),
      events_(std::move(events)),
      backlog_(start),
      ticker_(loop_, [this] { tick(); }),
      link_(loop_, std::move(standby), wire::client_options(&notifications_),
            {.opened = std::bind_front(&Sender::check_standby, this),
             .down =
                 [this](const std::string& cause) {
                   cause_ = cause;
                   if (phase_ != Phase::greeting && phase_ != Phase::streaming) log_id_.clear();
                   phase_ = Phase::greeting;
                   copy_ = {};
                 }},
            timeout / 4) {
  notifications_.add("standby.promoted", wire::Role::reader, "*", [this](const wire::Call& call) {
    report([this, term = required_member<std::int64_t>(call.params(), "term")] { events_.outranked(term); });
  });
  ticker_.repeat(timeout / ticks_in_timeout);
  thread_.emplace(loop_);
}

void Sender::append(std::string bytes, bool is_awaited) {
  loop_.post([this, added = std::make_shared<std::string>(std::move(bytes)), is_awaited] {
    backlog_.append(std::move(*added));
    const bool is_connected = link_.connection() != nullptr;
    if (!is_awaited && backlog_.size() > (is_connected ? longest_backlog : longest_backlog_unconnected)) {
      log_id_.clear();
      fail("it has fallen too far behind");
    }
    if (log_id_.empty()) backlog_ = Backlog(backlog_.end());
    send_next();
  });
}

void Sender::send_copy(db::Snapshot snapshot) {
  loop_.post([this, shared = std::make_shared<db::Snapshot>(std::move(snapshot))] { make_copy(shared); });
}

void Sender::confirm(int ticket) {
  loop_.post([this, ticket] {
    if (ticket != absences_ || std::exchange(in_step_, true)) return;
    heartbeat_due_ = true;
    send_next();
  });
}

void Sender::use_tls(std::shared_ptr<const tls::Context> context) {
  loop_.post([this, renewed = std::move(context)] { link_.use_tls(renewed); });
}

void Sender::report(std::function<void()> event) {
  primary_loop_.post([alive = std::weak_ptr(alive_), call_back = std::move(event)] {
    if (!alive.expired()) call_back();
  });
}

void Sender::check_standby(wire::Connection& connection) {
  const std::optional<tls::Holder>& shown = connection.credentials().certificate;
  if (shown && shown->key_fingerprint != record_.peer->id) return fail("another scheduler listens there");
  heartbeat_due_ = true;
  send_next();
}

void Sender::tick() {
  rest_ticks_ = std::max(0, rest_ticks_ - 1);
  silent_ticks_ += phase_ == Phase::installing ? 0 : 1;
  if (silent_ticks_ > ticks_in_timeout) {
    silent_ticks_ = 0;
    in_step_ = false;
    ++absences_;
    report([this, cause = cause_.empty() ? "no answer in " + format_duration(timeout_) : cause_] {
      events_.absent(cause);
    });
  }
  heartbeat_due_ = true;
  send_next();
}

/// One call at a time, so the changes that come meanwhile share the standby's next sync.
void Sender::send_next() {
  if (calling_ || link_.connection() == nullptr) return;
  const Seconds patience = 3 * timeout_;
  if (phase_ == Phase::copying) return send_part_of_copy();
  if (phase_ == Phase::streaming && (heartbeat_due_ || backlog_.size() > 0)) {
    const Json params{{"position", backlog_.begin()},
                      {"data", to_base64(backlog_.front(bytes_at_once))},
                      {"in_step", in_step_}};
    return call("standby.apply", params, &Sender::take_position, patience);
  }
  if (phase_ == Phase::streaming || !heartbeat_due_) return;
  Json params = Greeting::of(record_).to_json();
  params.update({{"log", log_id_},
                 {"in_step", in_step_},
                 {"schema", db::scheduler_schema().migrations.size()},
                 {"timeout", timeout_.count()},
                 {"automatic", record_.automatic}});
  call("standby.hello", params, &Sender::take_greeting, patience);
}

void Sender::call(std::string_view method, const Json& params, void (Sender::*take)(const Json&),
                  Seconds timeout) {
  calling_ = true;
  said_in_step_ = in_step_;
  heartbeat_due_ = false;
  wire::Connection* const connection = link_.connection();
  const auto answered = [this, take, connection](Json& answer, const std::optional<wire::RpcError>& error) {
    calling_ = false;
    if (!connection->is_open()) return;
    try {
      if (error) throw wire::RpcError(*error);
      if (const Json& notes = member(answer, "notes"); !notes.is_null())
        report([this, notes] { events_.described(notes); });
      (this->*take)(answer);
    } catch (const Error& failure) {
      return fail(failure.what());
    }
    send_next();
  };
  connection->call(method, params, answered, timeout);
}

void Sender::take_greeting(const Json& answer) {
  const Greeting theirs = Greeting::from_json(answer);
  if (theirs.outranks(record_)) return report([this, term = theirs.term] { events_.outranked(term); });
  if (theirs.is_primary) throw Error("it has yet to step down");
  if (!theirs.matches(record_)) throw Error("it is not this scheduler's standby");
  if (phase_ == Phase::awaiting_copy) silent_ticks_ = 0;
  if (phase_ != Phase::greeting) return;
  if (!log_id_.empty() && member(answer, "log") == log_id_) {
    phase_ = Phase::streaming;
    heartbeat_due_ = true;
    return take_position(answer);
  }
  in_step_ = false;
  if (rest_ticks_ > 0) return;
  log_id_.clear();
  phase_ = Phase::awaiting_copy;
  silent_ticks_ = 0;
  ++absences_;
  report(events_.needs_copy);
}

void Sender::make_copy(const std::shared_ptr<db::Snapshot>& snapshot) {
  if (phase_ != Phase::awaiting_copy) return;
  log_id_ = random_token();
  backlog_ = Backlog(backlog_.end());
  const auto work = [this, snapshot, id = log_id_](const std::stop_token& stop) {
    const std::filesystem::path file = folder_ / "outgoing-copy";
    const auto written = std::make_shared<FileDescriptor>();
    std::string failure;
    try {
      *written = FileDescriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
      if (!*written) throw_errno("cannot write " + file.string());
      if (!snapshot->write_to(file, stop)) failure = "the scheduler is stopping";
    } catch (const Error& error) {
      failure = error.what();
    }
    ::unlink(file.c_str());
    loop_.post([this, id, written, failure] {
      if (id != log_id_) return;
      if (!failure.empty()) return fail("no copy can be made for it: " + failure);
      copy_ = std::move(*written);
      copied_ = 0;
      phase_ = Phase::copying;
      send_next();
    });
  };
  if (!copier_.submit(work)) fail("no copy can be made for it");
}

void Sender::send_part_of_copy() {
  std::string bytes(bytes_at_once, '\0');
  const ssize_t count = ::pread(copy_.get(), bytes.data(), bytes.size(), static_cast<off_t>(copied_));
  if (count < 0) return fail("its copy cannot be read: " + errno_text(errno));
  if (count == 0) {
    copy_ = {};
    phase_ = Phase::installing;
    return call("standby.install", {{"size", copied_}, {"log", log_id_}, {"position", backlog_.begin()}},
                &Sender::take_position, longest_installation);
  }
  bytes.resize(count);
  call("standby.copy", {{"offset", copied_}, {"data", to_base64(bytes)}}, &Sender::take_receipt,
       3 * timeout_);
  copied_ += count;
}

void Sender::take_receipt(const Json& /*answer*/) {
  silent_ticks_ = 0;
}

void Sender::take_position(const Json& answer) {
  const auto received = required_member<Position>(answer, "received");
  const auto stored = required_member<Position>(answer, "stored");
  if (received < backlog_.begin() || received > backlog_.end() || stored > received) {
    log_id_.clear();
    throw Error("it has lost its place in the log");
  }
  backlog_.drop_before(received);
  phase_ = Phase::streaming;
  cause_.clear();
  silent_ticks_ = 0;
  const std::optional<int> ticket = said_in_step_ ? std::nullopt : std::optional(absences_);
  if (std::exchange(reported_, stored) != stored || ticket)
    report([this, stored, ticket] { events_.stored(stored, ticket); });
}

void Sender::fail(const std::string& cause) {
  // What made one copy fail, such as a full disk, is likely to last.
  if (phase_ != Phase::greeting && phase_ != Phase::streaming) rest_ticks_ = 4 * ticks_in_timeout;
  if (link_.connection() != nullptr) link_.connection()->close(cause);
}

}  // namespace blomers::standby
