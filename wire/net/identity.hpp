// Who is at the other end of a connection, and what they may do.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "wire/tls/certificate.hpp"

namespace blomers::wire {

/// Each role includes those before it. An unprivileged peer ("stranger" on the wire) may only authenticate or
/// join.
enum class Role { unprivileged, reader, submitter, admin };

std::string_view name_of(Role role);
/// Reads "reader", "submitter" or "admin". Throws an InputError.
Role parse_role(std::string_view name);

/// The user and role that the service grants for a peer's credentials.
struct Caller {
  std::string user;  ///< empty if anonymous
  Role role = Role::unprivileged;
};

/// What is known of a peer.
struct Credentials {
  std::string address;                     ///< for logs and limits
  bool local = false;                      ///< on loopback or a Unix socket
  std::optional<uid_t> uid;                ///< from the kernel, on a Unix socket
  std::optional<tls::Holder> certificate;  ///< verified against the pool's authority
  std::string token;                       ///< as presented, unchecked
  std::optional<Caller> relayed;           ///< who it is to the standby that relays its calls
};

/// Asked at every request, so that a revocation reaches open connections.
using Authenticator = std::function<Caller(const Credentials&)>;

/// On a Unix socket, root and the service's own user administer, and other users submit. Anyone else
/// on this machine reads. Everyone else is unprivileged.
Caller local_caller(const Credentials& credentials);

/// The login name, or the number if there is none.
std::string user_name(uid_t uid);

}  // namespace blomers::wire
