// What an AgentX session serves, and the answers to the three kinds of get.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wire/snmp/netsnmp/agentx_codec.hpp"

namespace blomers::snmp {

struct Registration {
  std::string name;  ///< for the log
  Oid subtree;
  std::vector<Oid> cells;  ///< of a shared table; they are registered once the subtree is ours
};

class ServedMib {
 public:
  virtual ~ServedMib() = default;

  virtual std::vector<Registration> registrations() const = 0;
  /// None for a request that takes no response.
  virtual std::optional<AgentxMessage> respond(const AgentxMessage& request) = 0;
};

/// Values in the order of a walk.
class OrderedValues {
 public:
  virtual ~OrderedValues() = default;

  /// The value, or the exception that a GET gives in its place.
  virtual Value get(const Oid& name) = 0;
  /// The first value that comes after `name`.
  virtual std::optional<Varbind> after(const Oid& name) = 0;
};

/// The varbinds that answer a get, a get-next or a get-bulk.
std::vector<Varbind> answer_get(OrderedValues& values, const AgentxMessage& request);

}  // namespace blomers::snmp
