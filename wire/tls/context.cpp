#include "wire/tls/context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "wire/tls/openssl.hpp"

namespace blomers::tls {
namespace {

/// Verifies as usual, with the pinned certificate among those sent as the only one trusted.
int verify_against_pin(X509_STORE_CTX* verification, void* pin) {
  STACK_OF(X509)* sent = X509_STORE_CTX_get0_untrusted(verification);
  for (int i = 0; i < sk_X509_num(sent); ++i) {
    X509* certificate = sk_X509_value(sent, i);
    if (X509_get0_pubkey(certificate) == nullptr) continue;
    if (holder_of(certificate).key_fingerprint != *static_cast<const std::string*>(pin)) continue;
    X509_STORE_add_cert(X509_STORE_CTX_get0_store(verification), certificate);
  }
  X509_STORE_CTX_set_flags(verification, X509_V_FLAG_PARTIAL_CHAIN);  // it may be a link certificate
  return X509_verify_cert(verification);
}

Session new_session(SSL_CTX* context, void (*take_side)(SSL*)) {
  Session session(SSL_new(context));
  require(session != nullptr, "start TLS");
  take_side(session.get());
  return session;
}

}  // namespace

void CloseSession::operator()(ssl_st* session) const {
  SSL_free(session);
}

Context::Context() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  require(context_ != nullptr, "set up TLS");
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_3_VERSION);
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  // Messages are self-delimiting, so a missing close_notify cannot hide a truncation.
  SSL_CTX_set_options(context_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context_.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_num_tickets(context_.get(), 0);
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
}

Context::Context(const std::string& authority, const KeyPair& own)
    : Context(std::vector{authority}, own, std::vector{authority}) {}

Context::Context(const std::vector<std::string>& roots, const KeyPair& own,
                 const std::vector<std::string>& chain)
    : Context() {
  for (const std::string& root : roots) {
    require(X509_STORE_add_cert(SSL_CTX_get_cert_store(context_.get()), read_certificate(root).get()) == 1,
            "trust the authority");
  }
  if (own.private_key.empty()) return;
  require(SSL_CTX_use_certificate(context_.get(), read_certificate(own.certificate).get()) == 1 &&
              SSL_CTX_use_PrivateKey(context_.get(), read_private_key(own.private_key).get()) == 1,
          "use the certificate");
  for (const std::string& next : chain)
    require(SSL_CTX_add1_chain_cert(context_.get(), read_certificate(next).get()) == 1,
            "use the certificate");
}

std::shared_ptr<const Context> Context::pinned_to(std::string key_fingerprint) {
  const std::shared_ptr<Context> context(new Context());
  context->pin_ = std::move(key_fingerprint);
  SSL_CTX_set_cert_verify_callback(context->context_.get(), verify_against_pin, &context->pin_);
  return context;
}

Session Context::accept() const {
  return new_session(context_.get(), SSL_set_accept_state);
}

Session Context::connect() const {
  return new_session(context_.get(), SSL_set_connect_state);
}

std::optional<Holder> peer_of(const ssl_st* session) {
  const X509* certificate = SSL_get0_peer_certificate(session);
  if (certificate == nullptr || SSL_get_verify_result(session) != X509_V_OK) return std::nullopt;
  Holder peer = holder_of(certificate);
  peer.linked = sk_X509_num(SSL_get0_verified_chain(session)) > 2;
  return peer;
}

std::string failure_of(const ssl_st* session, unsigned long error) {
  const long verdict = SSL_get_verify_result(session);
  if (verdict == X509_V_ERR_CERT_HAS_EXPIRED)
    return "its certificate has expired, or this machine's clock is fast";
  if (verdict == X509_V_ERR_CERT_NOT_YET_VALID) return "its certificate is not valid yet; check both clocks";
  if (verdict != X509_V_OK) return "its certificate is not from this pool's authority";
  if (ERR_GET_LIB(error) != ERR_LIB_SSL) return "";
  if (ERR_GET_REASON(error) == SSL_R_WRONG_VERSION_NUMBER) return "it does not speak TLS";
  if (ERR_GET_REASON(error) == SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED)
    return "it says that our certificate has expired; join again with a new invitation";
  const char* reason = ERR_reason_error_string(error);
  return std::string("TLS failed: ") + (reason != nullptr ? reason : "no cause given");
}

}  // namespace blomers::tls
