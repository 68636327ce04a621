// A task's need in the short form that users type on a command line or in a form.
#pragma once

#include <string_view>

#include "core/json_fwd.hpp"

namespace blomers::formats {

/// "blender", "blender>=3.4", "node=n1,n2", "location=lyon" or "resource=licence:2", as an entry of a task's
/// "needs". Throws an InputError.
Json need_from_text(std::string_view text);

}  // namespace blomers::formats
