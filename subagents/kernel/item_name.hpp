// Turns a name that the kernel holds as bytes into text, without giving two things one name.
#pragma once

#include <string>
#include <string_view>

namespace blomers::subagents::kernel {

/// UTF-8 stays as it is. Any other byte becomes an escape such as \xe9, and the backslashes of a name that
/// has such an escape, or looks as if it had, are doubled.
std::string item_name(std::string_view bytes);

}  // namespace blomers::subagents::kernel
