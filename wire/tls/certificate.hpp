// Keys and certificates of a pool's own authority, handled as PEM text.
#pragma once

#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::tls {

/// What a certificate is for. One of a kind is never accepted in place of another.
enum class Kind { authority, scheduler, node, user, site };

std::string_view name_of(Kind kind);

/// A certificate's subject, key and validity.
struct Holder {
  Kind kind = Kind::user;
  std::string name;
  std::string public_key;
  std::string key_fingerprint;  ///< stays the same when the certificate is renewed
  Timestamp valid_from;
  Timestamp valid_until;
  bool linked = false;  ///< a peer's, signed by a later key of its authority than the one that we trust
};

/// A new P-256 private key.
std::string new_private_key();
std::string public_key_of(std::string_view private_key);
std::string fingerprint_of_key(std::string_view public_key);

/// Throws an InputError if `certificate` is malformed.
Holder read_holder(std::string_view certificate);

/// Whether the holder of `public_key` signed it. Throws an InputError if either is malformed.
bool signed_by(std::string_view certificate, std::string_view public_key);

/// A private key and the certificate for it.
struct KeyPair {
  std::string private_key;
  std::string certificate;

  friend bool operator==(const KeyPair&, const KeyPair&) = default;
};

KeyPair new_authority(Timestamp now);

/// A root certificate with a new key, and the link certificate of RFC 4210, section 4.4 ("new with old"):
/// the new key, signed by the old one. Whoever trusts the old root accepts the new key through it.
struct RotatedAuthority {
  KeyPair authority;
  std::string link;
};
RotatedAuthority rotate_authority(const KeyPair& old, Timestamp now);

/// A certificate is valid from this long before it is issued, so that a slow clock accepts it.
constexpr Seconds backdating{86400};

/// A certificate for `public_key`. `hosts`, separated by spaces, are for clients such as curl, which check
/// the name that they connected to.
std::string issue(const KeyPair& authority, std::string_view public_key, Kind kind, const std::string& name,
                  Timestamp now, Seconds lifetime, std::string_view hosts = "");

/// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace blomers::tls
