#include "subagents/agentx/session.hpp"

#include <algorithm>
#include <utility>

#include "core/backoff.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::snmp {
namespace {

using MessageKind = AgentxMessage::Kind;

constexpr Seconds reconnect_pause{2};
constexpr std::size_t most_waiting_notifications = 256;

/// Short at first, as our previous process may still hold the subtree; snmpd logs each refusal.
Seconds registration_pause(int refusals) {
  return Backoff{Seconds{1}, Seconds{64}}.before_retry(refusals - 1);
}

}  // namespace

AgentxSession::AgentxSession(std::string socket_name, std::string program, ServedMib& mib)
    : socket_name_(std::move(socket_name)),
      address_(parse_master_address(socket_name_)),
      program_(std::move(program)),
      mib_(mib) {}

void AgentxSession::step(bool ready, Instant now) {
  try {
    if (!socket_) {
      socket_.emplace(address_);
      send(MessageKind::open, {{blomers_oid({}), as_text(program_)}});
    }
    if (ready) socket_->receive();
    exchange(now);
  } catch (const std::exception& error) {
    leave(error.what(), now);
  }
}

void AgentxSession::notify(std::vector<Varbind> notification, Instant now) {
  if (notifications_.size() == most_waiting_notifications) notifications_.pop_front();
  notifications_.push_back(std::move(notification));
  if (session_id_) step(false, now);
}

void AgentxSession::exchange(Instant now) {
  while (const std::optional<AgentxMessage> message = socket_->take()) {
    if (message->kind == MessageKind::close) throw Error("it closed the session");
    if (message->kind == MessageKind::response) {
      take_response(*message, now);
    } else if (const std::optional<AgentxMessage> response = mib_.respond(*message)) {
      socket_->send(*response);
    }
  }
  if (due_ <= now) {
    due_ = Instant::max();
    for (const std::size_t position : std::exchange(unregistered_, {})) {
      registering_[send(MessageKind::registration, {{registrations_[position].subtree}})] = position;
    }
  }
  for (; session_id_ && !notifications_.empty() && !socket_->congested(); notifications_.pop_front()) {
    send(MessageKind::notify, std::move(notifications_.front()));
  }
  socket_->flush();
}

std::uint32_t AgentxSession::send(MessageKind kind, std::vector<Varbind> varbinds) {
  socket_->send({kind, session_id_.value_or(0), 0, ++packet_, std::move(varbinds)});
  return packet_;
}

void AgentxSession::take_response(const AgentxMessage& response, Instant now) {
  if (!session_id_) {
    if (response.status != ErrorStatus::none) throw Error("it refused the session");
    session_id_ = response.session;
    for (std::size_t position = 0; position < registrations_.size(); ++position)
      unregistered_.push_back(position);
    due_ = now;
  } else if (const auto registration = registering_.extract(response.packet)) {
    take_registration(registration.mapped(), response.status, now);
    if (!registering_.empty() || unannounced_.empty()) return;
    std::string names;
    for (const std::size_t position : std::exchange(unannounced_, {})) {
      names.append(names.empty() ? "" : ", ").append(registrations_[position].name);
    }
    log::info("joined snmpd at {}, serving {}", socket_name_, names);
    last_error_.clear();
  }
}

void AgentxSession::take_registration(std::size_t position, ErrorStatus status, Instant now) {
  const auto& [name, subtree, cells] = registrations_[position];
  if (status == ErrorStatus::none) {
    for (const Oid& cell : cells) send(MessageKind::registration, {{cell}});
    unannounced_.push_back(position);
    return;
  }
  const int refusals = ++refusals_[position];
  if (refusals == 1) {
    const bool taken = status == ErrorStatus::duplicate_registration;
    log::error("snmpd refuses our {} subtree, {}: {}; trying again until it accepts", name,
               format_oid(subtree),
               taken ? "duplicate registration, since another agent serves it"
                     : "AgentX error " + std::to_string(static_cast<int>(status)));
  }
  unregistered_.push_back(position);
  due_ = std::min(due_, now + registration_pause(refusals));
}

void AgentxSession::leave(const std::string& cause, Instant now) {
  if (std::exchange(last_error_, cause) != cause) {
    log::warning("{} snmpd at {}: {}; will join it when it is there", session_id_ ? "lost" : "cannot join",
                 socket_name_, cause);
  }
  socket_.reset();
  session_id_.reset();
  unregistered_.clear();
  registering_.clear();
  unannounced_.clear();
  refusals_.clear();
  due_ = now + reconnect_pause;
}

}  // namespace blomers::snmp
