#include "wire/snmp/varbind.hpp"

#include <algorithm>

namespace blomers::snmp {

Oid below(Oid parent, std::initializer_list<std::uint32_t> arcs) {
  for (const std::uint32_t arc : arcs) parent.push_back(arc);
  return parent;
}

bool is_within(const Oid& name, const Oid& subtree) {
  return name.size() >= subtree.size() && std::equal(subtree.begin(), subtree.end(), name.begin());
}

std::string format_oid(const Oid& name) {
  std::string text;
  for (const std::uint32_t arc : name) {
    if (!text.empty()) text += '.';
    text += std::to_string(arc);
  }
  return text;
}

}  // namespace blomers::snmp
