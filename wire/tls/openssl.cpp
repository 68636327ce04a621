#include "wire/tls/openssl.hpp"

#include <fmt/core.h>
#include <openssl/err.h>

#include "core/error.hpp"

namespace blomers::tls {
namespace {

template <class Result, class Read>
Result read_pem(std::string_view pem, Read read, std::string_view what) {
  const Owned<BIO, BIO_free> memory(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  Result result(memory ? read(memory.get(), nullptr, no_passphrase, nullptr) : nullptr);
  ERR_clear_error();
  if (!result) throw InputError(fmt::format("this is not a {} in PEM form", what));
  return result;
}

}  // namespace

void require(bool succeeded, std::string_view doing) {
  if (succeeded) return;
  const char* cause = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  throw Error(fmt::format("cannot {}: {}", doing, cause != nullptr ? cause : "OpenSSL gave no cause"));
}

OwnedCertificate read_certificate(std::string_view pem) {
  return read_pem<OwnedCertificate>(pem, PEM_read_bio_X509, "certificate");
}

OwnedKey read_private_key(std::string_view pem) {
  return read_pem<OwnedKey>(pem, PEM_read_bio_PrivateKey, "private key");
}

OwnedKey read_public_key(std::string_view pem) {
  return read_pem<OwnedKey>(pem, PEM_read_bio_PUBKEY, "public key");
}

}  // namespace blomers::tls
