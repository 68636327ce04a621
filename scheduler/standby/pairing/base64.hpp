// Bytes as text, for JSON.
#pragma once

#include <string>
#include <string_view>

namespace blomers::standby {

std::string to_base64(std::string_view bytes);
/// Throws an InputError.
std::string from_base64(std::string_view text);

}  // namespace blomers::standby
