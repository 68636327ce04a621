// AgentX messages (RFC 2741), encoded and decoded by Net-SNMP.
//
// The library's public subagent API blocks on the master whenever it connects, registers, pings or closes,
// and only logs a refused registration. So we use only its codec, which has no installed header, and check
// the library's version before we load it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

struct SearchRange {
  Oid start;
  bool includes_start = false;
  Oid end;  ///< not included; empty for none
};

struct AgentxMessage {
  enum class Kind : int {
    open = 1,
    close = 2,
    registration = 3,
    get = 5,
    get_next = 6,
    get_bulk = 7,
    test_set = 8,
    commit_set = 9,
    undo_set = 10,
    cleanup_set = 11,
    notify = 12,
    response = 18
  };

  Kind kind = Kind::response;
  std::uint32_t session = 0;
  std::uint32_t transaction = 0;
  std::uint32_t packet = 0;
  /// For `open`, the subagent's OID with its description; for `registration`, the subtree.
  std::vector<Varbind> varbinds;
  std::vector<SearchRange> ranges;  ///< for the three kinds of get
  int non_repeater_count = 0;       ///< for get_bulk
  int repetitions = 0;
  ErrorStatus status = ErrorStatus::none;
  int error_index = 0;
};

/// Why AgentX cannot be used with the installed Net-SNMP; empty if it can. Loads nothing.
std::string agentx_unsupported_reason();

// These throw an Error if the message is malformed, or if the library is unsupported or cannot be loaded.

std::string encode_agentx(const AgentxMessage& message);

/// Takes the first message off `stream`, if all of it is there. The limit is 1 MiB.
std::optional<AgentxMessage> decode_agentx(std::string& stream);

}  // namespace blomers::snmp
