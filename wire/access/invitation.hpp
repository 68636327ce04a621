// The command with which an invited node or user joins a pool.
#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::wire {

/// Where an invited machine reaches the scheduler.
struct InvitedAddress {
  std::string word;     ///< quoted for a shell, if need be
  std::string warning;  ///< why other machines cannot use it; else empty
};

/// The address `chosen`, or if that is empty the one in `service`, which is the result of "service.info".
/// Throws an InputError.
InvitedAddress invited_address(const Json& service, std::string_view chosen);

/// For a shell on the invited machine.
std::string join_command(tls::Kind invited, const InvitedAddress& address, std::string_view invitation);

}  // namespace blomers::wire
