// A hash of text that, unlike std::hash, is the same in every build, so that it can be stored.
#pragma once

#include <cstdint>
#include <string_view>

namespace blomers {

/// FNV-1a of 64 bits. To continue from earlier text, give its `hash`.
constexpr std::uint64_t stable_hash(std::string_view text, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace blomers
