// Sends alerts as the notifications of BLOMERS-MIB.
#pragma once

#include <optional>
#include <string>

#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/alerts/notifiers/delivery.hpp"
#include "scheduler/alerts/rules/settings.hpp"

namespace blomers::service {

/// Nothing tells whether a trap that was sent has arrived.
std::optional<DeliveryFailure> trap_once(const alerts::TrapSettings& settings, const wire::Endpoint& sink,
                                         const alerts::Alert& alert, Seconds uptime);

/// The sink's address and, for version 3, the user and engine ID that its manager must know.
std::string describe_sink(const alerts::TrapSettings& settings, const wire::Endpoint& sink);

}  // namespace blomers::service
