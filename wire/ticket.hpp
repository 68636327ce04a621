// The text of a token or an invitation: a secret, and the pin of the pool that knows it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace blomers::wire {

/// The pin lets a newcomer check the scheduler before it gives the secret away.
struct Ticket {
  std::string pin;  ///< the fingerprint of the key of the pool's authority
  std::string secret;

  /// Nothing if `text` is not a whole ticket.
  static std::optional<Ticket> parse(std::string_view text);
  std::string to_string() const;
};

/// Throws an InputError, which does not repeat the secret, unless `text` is a whole ticket.
Ticket read_invitation(std::string_view text);

}  // namespace blomers::wire
