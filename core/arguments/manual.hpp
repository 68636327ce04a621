// A program's manual page, in the man macros of roff.
#pragma once

#include <string>
#include <string_view>

#include "core/arguments/outline.hpp"

namespace blomers {

/// One page for the program and all of its commands. An option that they share is described once.
std::string manual_page(const Outline& program, std::string_view version);

}  // namespace blomers
