// A request to a device, and its response.
#pragma once

#include <vector>

#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

struct Request {
  enum class Kind { get, get_next, get_bulk };

  Kind kind = Kind::get;
  std::vector<Oid> names;
  int repetitions = 0;  ///< for get_bulk
};

/// Why there is no response. All from `unknown_user` on are refusals of SNMPv3.
enum class Fault {
  none,
  no_answer,
  unsent,
  unknown_user,
  wrong_level,
  wrong_digest,
  wrong_privacy,
  lost_engine,
  refused
};

struct Response {
  Fault fault = Fault::none;
  ErrorStatus status = ErrorStatus::none;
  std::size_t error_index = 0;  ///< of the name at fault, from 1
  std::vector<Varbind> varbinds;
};

}  // namespace blomers::snmp
