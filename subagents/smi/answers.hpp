// What is asked of a device, and what it answered.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "wire/snmp/varbind.hpp"

namespace blomers::snmp {

/// An OID under mib-2, where IF-MIB and HOST-RESOURCES-MIB are.
Oid mib2_oid(std::initializer_list<std::uint32_t> arcs);
/// An OID under ucdavis, the root of UCD-SNMP-MIB.
Oid ucd_oid(std::initializer_list<std::uint32_t> arcs);

inline Oid sys_descr() {
  return mib2_oid({1, 1, 0});
}
inline Oid sys_object_id() {
  return mib2_oid({1, 2, 0});
}

struct Query {
  std::vector<Oid> instances;  ///< fetched
  std::vector<Oid> columns;    ///< walked
};

/// A value of the wrong type counts as missing.
class Answers {
 public:
  /// False if `varbind` has been answered before.
  bool add(Varbind varbind);
  std::size_t size() const { return values_.size(); }

  const Value& value(const Oid& name) const;

  /// Any kind of number, or a text of digits alone. Read as unsigned: devices let sizes overflow a signed
  /// integer.
  std::optional<std::uint64_t> number(const Oid& name) const;

  /// As trimmed UTF-8, up to the NUL with which Windows ends it.
  std::string text(const Oid& name) const;

  /// The indexes of a column's rows, rising.
  std::vector<std::uint32_t> rows(const Oid& column) const;

  /// The names that have a value in `subtree`, itself included, in the order of a walk.
  std::vector<Oid> names_within(const Oid& subtree) const;

 private:
  std::map<Oid, Value> values_;
};

/// Gives the items of one report distinct names, as devices do not.
class DistinctNames {
 public:
  /// `name`, followed by the row's index if it is empty or taken.
  std::string take(std::string name, std::uint32_t index);

 private:
  std::set<std::string> taken_;
};

}  // namespace blomers::snmp
