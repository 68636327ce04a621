// Unguessable text, for identifiers and secrets.
#pragma once

#include <cstddef>
#include <string>

namespace blomers {

/// `bytes` random bytes from the kernel, in hexadecimal.
std::string random_token(std::size_t bytes = 16);

}  // namespace blomers
