// The mark of a task whose definition comes from files that may change before it is ready.
#pragma once

#include <string_view>

namespace blomers::model {

/// A task with this variable has those files read again by its dispatcher, and the value says how. It is a
/// variable, and no field, so that older schedulers store it and pass it on.
constexpr std::string_view source_variable = "_BLOMERS_SOURCE";

}  // namespace blomers::model
