// The limits beyond which a peer is slowed down or disconnected.
#pragma once

#include <cstddef>

#include "core/units.hpp"

namespace blomers::wire {

struct Limits {
  Bytes message = mebibytes(32);
  Bytes unprivileged_message = kibibytes(64);  ///< from a peer that has no role yet
  std::size_t values = 1'000'000;              ///< JSON values in a message
  std::size_t batch = 1000;                    ///< requests in a batch
  double requests_per_second = 5000;           ///< on a connection; a faster peer is made to wait
  std::size_t unanswered = 1000;               ///< requests in progress on a connection
  Bytes unsent = mebibytes(64);                ///< a subscriber that falls this far behind is disconnected

  // For a server as a whole.
  std::size_t connections = 16'384;
  Bytes buffered = mebibytes(256);  ///< past this, the connection that holds most is disconnected
  Seconds idle{300};                ///< without a whole message either way
};

/// For outgoing connections: we trust the service, and its answers may be large.
constexpr Limits client_limits{
    .message = gibibytes(1), .unprivileged_message = gibibytes(1), .values = SIZE_MAX};

}  // namespace blomers::wire
