// Variables within the names of a task's files.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace blomers::model {

/// Replaces each "$NAME" and "${NAME}" that has a value. A value is never searched for further names.
std::string with_variables(std::string_view path,
                           const std::function<std::optional<std::string>(std::string_view name)>& value_of);

}  // namespace blomers::model
