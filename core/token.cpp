#include "core/token.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <vector>

#include "core/error.hpp"

namespace blomers {

std::string random_token(std::size_t bytes) {
  std::vector<unsigned char> entropy(bytes);
  if (::getentropy(entropy.data(), entropy.size()) != 0) throw_errno("cannot get random bytes");
  std::string token;
  for (const unsigned char byte : entropy) token += fmt::format("{:02x}", byte);
  return token;
}

}  // namespace blomers
