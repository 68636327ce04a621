#include "subagents/smi/answers.hpp"

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace blomers::snmp {

Oid mib2_oid(std::initializer_list<std::uint32_t> arcs) {
  return below({1, 3, 6, 1, 2, 1}, arcs);
}

Oid ucd_oid(std::initializer_list<std::uint32_t> arcs) {
  return below({1, 3, 6, 1, 4, 1, 2021}, arcs);
}

bool Answers::add(Varbind varbind) {
  return values_.emplace(std::move(varbind.name), std::move(varbind.value)).second;
}

const Value& Answers::value(const Oid& name) const {
  static const Value missing;
  const auto found = values_.find(name);
  return found == values_.end() ? missing : found->second;
}

std::optional<std::uint64_t> Answers::number(const Oid& name) const {
  const Value& found = value(name);
  if (found.is_number()) return found.number;
  return parse_number<std::uint64_t>(trim(found.text));
}

std::string Answers::text(const Oid& name) const {
  const std::string_view bytes = value(name).text;
  return to_utf8(trim(bytes.substr(0, bytes.find('\0'))));
}

std::vector<std::uint32_t> Answers::rows(const Oid& column) const {
  std::vector<std::uint32_t> indexes;
  for (auto at = values_.upper_bound(column); at != values_.end() && is_within(at->first, column); ++at) {
    if (at->first.size() == column.size() + 1 && at->second.exists()) indexes.push_back(at->first.back());
  }
  return indexes;
}

std::vector<Oid> Answers::names_within(const Oid& subtree) const {
  std::vector<Oid> names;
  for (auto at = values_.lower_bound(subtree); at != values_.end() && is_within(at->first, subtree); ++at) {
    if (at->second.exists()) names.push_back(at->first);
  }
  return names;
}

std::string DistinctNames::take(std::string name, std::uint32_t index) {
  while (name.empty() || !taken_.insert(name).second) name += '#' + std::to_string(index);
  return name;
}

}  // namespace blomers::snmp
