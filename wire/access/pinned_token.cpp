#include "wire/access/pinned_token.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::wire {

std::optional<PinnedToken> PinnedToken::parse(std::string_view text) {
  const auto is_hex = [](std::string_view part, std::size_t digits) {
    return part.size() == digits && part.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  };
  const std::string lower = to_lower(trim(text));
  const std::vector<std::string_view> parts = split(lower, "-");
  if (parts.size() != 3 || parts[0] != "blomers1" || !is_hex(parts[1], 64) || !is_hex(parts[2], 32))
    return std::nullopt;
  return PinnedToken{std::string(parts[1]), std::string(parts[2])};
}

std::string PinnedToken::to_string() const {
  return "blomers1-" + pin + '-' + secret;
}

PinnedToken read_invitation(std::string_view text) {
  if (const std::optional<PinnedToken> token = PinnedToken::parse(text)) return *token;
  throw InputError("that is not a whole invitation; copy the line that \"blomers invite\" printed");
}

}  // namespace blomers::wire
