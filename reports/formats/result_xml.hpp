// Any of the agent's results as one XML document, with the fields of its JSON form.
#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.hpp"

namespace blomers::reports {

/// Plain values become attributes, objects elements, and a list an element for each entry.
std::string result_to_xml(std::string_view root, const Json& result);

/// The documents that `statistics` gave in XML: one as it is, several within <reports>.
std::string join_statistics(const Json& result);

}  // namespace blomers::reports
