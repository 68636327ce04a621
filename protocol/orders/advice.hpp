// What users are told about dispatchers and backups, in the same words everywhere.
#pragma once

#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::orders {

/// `job` is as one would type it. The text starts in lower case, and has no full stop.
std::string how_to_get_dispatcher(std::string_view job, std::string_view user);

/// Completes "the job ".
std::string restore_warning(Timestamp backup);

}  // namespace blomers::orders
