// TLS 1.3 among the holders of one authority's certificates.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wire/tls/certificate.hpp"

struct ssl_st;
struct ssl_ctx_st;

namespace blomers::tls {

struct CloseSession {
  void operator()(ssl_st* session) const;
};
using Session = std::unique_ptr<ssl_st, CloseSession>;

class Context {
 public:
  /// Trusts the `authority` certificate alone, and presents `own` if it has a key. As a server it asks
  /// for the client's certificate, and lets one without go on to present a token.
  explicit Context(const std::string& authority, const KeyPair& own = {});

  /// For the scheduler, whose authority may have had earlier keys. It trusts all the `roots`, and sends the
  /// `chain` after its own certificate.
  Context(const std::vector<std::string>& roots, const KeyPair& own, const std::vector<std::string>& chain);

  /// For a first contact: trusts the authority whose key has this fingerprint, which the server sends.
  static std::shared_ptr<const Context> pinned_to(std::string key_fingerprint);

  Session accept() const;
  Session connect() const;

 private:
  Context();

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
  std::string pin_;
};

/// The verified certificate that the other side presented, if any.
std::optional<Holder> peer_of(const ssl_st* session);

/// Why a session failed, in words; empty if TLS itself reported no error.
std::string failure_of(const ssl_st* session, unsigned long error);

}  // namespace blomers::tls
