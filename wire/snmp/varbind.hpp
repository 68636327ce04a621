// SNMP's names and values, free of any library's types.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

namespace blomers::snmp {

/// Compares in the order of a walk.
using Oid = std::vector<std::uint32_t>;

Oid below(Oid parent, std::initializer_list<std::uint32_t> arcs);

/// True also if they are equal.
bool is_within(const Oid& name, const Oid& subtree);

/// "1.3.6.1"
std::string format_oid(const Oid& name);

/// The numbers are the tags of BER, which AgentX uses too.
enum class Type : std::uint8_t {
  integer = 0x02,
  octets = 0x04,
  null = 0x05,  ///< also stands for the types that we have no use for
  oid = 0x06,
  counter32 = 0x41,
  gauge = 0x42,
  ticks = 0x43,
  counter64 = 0x46,
  no_such_object = 0x80,
  no_such_instance = 0x81,
  end_of_view = 0x82
};

struct Value {
  Type type = Type::null;
  std::uint64_t number = 0;  ///< an integer's 32 bits, so a negative one is 2^31 or more
  std::string text;
  Oid oid;

  bool exists() const { return type != Type::null && type < Type::no_such_object; }
  bool is_number() const { return type == Type::integer || (type >= Type::counter32 && exists()); }

  friend bool operator==(const Value&, const Value&) = default;
};

struct Varbind {
  Oid name;
  Value value;

  friend bool operator==(const Varbind&, const Varbind&) = default;
};

/// The error-status of RFC 3416. AgentX adds its own, from 256.
enum class ErrorStatus : int {
  none = 0,
  too_big = 1,
  no_such_name = 2,
  general = 5,
  wrong_type = 7,
  wrong_length = 8,
  wrong_value = 10,
  no_creation = 11,
  commit_failed = 14,
  undo_failed = 15,
  authorization = 16,
  not_writable = 17,
  duplicate_registration = 263
};

}  // namespace blomers::snmp
