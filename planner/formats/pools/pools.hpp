// Pool files, in XML or JSON.
#pragma once

#include <string>
#include <string_view>

#include "planner/model/pool.hpp"

namespace blomers::formats {

/// The pool in `text`, as `decode_text` gives it, for `model::make_pool` or `model::lay_over`. Throws an
/// InputError that names `file`, the line and the cause.
model::PoolFile read_pool(std::string_view text, const std::string& file);

}  // namespace blomers::formats
