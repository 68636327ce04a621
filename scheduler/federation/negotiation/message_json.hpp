// The JSON form of messages and agreements, for the wire and the disk.
#pragma once

#include "core/json_fwd.hpp"
#include "scheduler/federation/negotiation/agreement.hpp"

namespace blomers::federation {

/// Sites of another version do not talk to each other, and a newer agreement is refused.
constexpr int protocol_version = 1;

/// The largest shape of a job that is offered to others, in bytes.
constexpr std::size_t max_shape_bytes = 256 << 10;

// The readers throw an InputError.

Json to_json(const Message& message);
Message message_from_json(const Json& json);

Json to_json(const Agreement& agreement);
Agreement agreement_from_json(const Json& json);

}  // namespace blomers::federation
