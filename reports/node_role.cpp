#include "reports/node_role.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::reports {

std::string_view name_of(NodeRole role) {
  if (role == NodeRole::unstated) return "";
  return role == NodeRole::monitor ? "monitor" : "compute";
}

NodeRole parse_node_role(std::string_view text) {
  for (const NodeRole role : {NodeRole::compute, NodeRole::monitor}) {
    if (equals_ignoring_case(trim(text), name_of(role))) return role;
  }
  throw InputError(in_quotes(text) +
                   R"( is no role; give "compute" to take work, or "monitor" to take none)");
}

}  // namespace blomers::reports
