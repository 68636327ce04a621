// The text of a token or an invitation: a secret, and a pin of the pool's certificate authority.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace blomers::wire {

/// The pin lets a new client verify the scheduler before it sends the secret.
struct PinnedToken {
  std::string pin;  ///< the fingerprint of the key of the pool's authority
  std::string secret;

  /// Nothing if `text` is not a complete token.
  static std::optional<PinnedToken> parse(std::string_view text);
  std::string to_string() const;
};

/// Throws an InputError, which does not repeat the secret, unless `text` is a complete token.
PinnedToken read_invitation(std::string_view text);

}  // namespace blomers::wire
