#include "subagents/agentx/session.hpp"

#include <algorithm>
#include <utility>

#include "core/backoff.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "subagents/agentx/notification.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::snmp {
namespace {

using MessageKind = AgentxMessage::Kind;

constexpr Seconds reconnect_pause{2};
constexpr std::size_t most_waiting_events = 256;

/// Short at first, as our previous process may still hold the subtree; snmpd logs each refusal.
Seconds registration_pause(int refusals) {
  return Backoff{Seconds{1}, Seconds{64}}.before_retry(refusals - 1);
}

}  // namespace

AgentxSession::AgentxSession(std::string socket_name, ServedNode node)
    : socket_name_(std::move(socket_name)),
      address_(parse_master_address(socket_name_)),
      node_(std::move(node)) {}

void AgentxSession::step(bool ready, Instant now) {
  try {
    if (!socket_) {
      socket_.emplace(address_);
      send(MessageKind::open, {{blomers_oid({}), as_text("blomers-agent")}});
    }
    if (ready) socket_->receive();
    exchange(now);
  } catch (const std::exception& error) {
    leave(error.what(), now);
  }
}

void AgentxSession::notify(reports::Event event, Instant now) {
  if (events_.size() == most_waiting_events) events_.pop_front();
  events_.push_back(std::move(event));
  if (session_id_) step(false, now);
}

void AgentxSession::exchange(Instant now) {
  while (const std::optional<AgentxMessage> message = socket_->take()) {
    if (message->kind == MessageKind::close) throw Error("it closed the session");
    if (message->kind == MessageKind::response) {
      take_response(*message, now);
    } else if (const std::optional<AgentxMessage> response = responder_.respond(*message)) {
      socket_->send(*response);
    }
  }
  if (due_ <= now) {
    due_ = Instant::max();
    for (const reports::Resource resource : std::exchange(unregistered_, {})) {
      registering_[send(MessageKind::registration, {{subtree_of(resource)}})] = resource;
    }
  }
  for (; session_id_ && !events_.empty() && !socket_->congested(); events_.pop_front()) {
    send(MessageKind::notify, notification_of(events_.front()));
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
    unregistered_ = node_.resources;
    due_ = now;
  } else if (const auto registration = registering_.extract(response.packet)) {
    take_registration(registration.mapped(), response.status, now);
    if (!registering_.empty() || unannounced_.empty()) return;
    std::string names;
    for (const reports::Resource resource : std::exchange(unannounced_, {})) {
      names += (names.empty() ? "" : ", ") + std::string(name_of(resource));
    }
    log::info("joined snmpd at {}, serving {}", socket_name_, names);
    last_error_.clear();
  }
}

void AgentxSession::take_registration(reports::Resource resource, ErrorStatus status, Instant now) {
  if (status == ErrorStatus::none) {
    for (Oid& cell : subagent_cells(resource)) send(MessageKind::registration, {{std::move(cell)}});
    unannounced_.push_back(resource);
    return;
  }
  if (++refusals_[resource] == 1) {
    const bool taken = status == ErrorStatus::duplicate_registration;
    log::error("snmpd refuses our {} subtree, {}: {}; trying again until it accepts", name_of(resource),
               format_oid(subtree_of(resource)),
               taken ? "duplicate registration, since another agent serves it"
                     : "AgentX error " + std::to_string(static_cast<int>(status)));
  }
  unregistered_.push_back(resource);
  due_ = std::min(due_, now + registration_pause(refusals_[resource]));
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
  refusals_ = {};
  due_ = now + reconnect_pause;
}

}  // namespace blomers::snmp
