// Owners for OpenSSL's objects, and their PEM forms. For this folder's source files alone.
#pragma once

#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>
#include <string>
#include <string_view>

#include "wire/tls/certificate.hpp"

namespace blomers::tls {

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};
template <class Object, auto release>
using Owned = std::unique_ptr<Object, Release<release>>;

using OwnedCertificate = Owned<X509, X509_free>;
using OwnedKey = Owned<EVP_PKEY, EVP_PKEY_free>;

/// Throws an Error with OpenSSL's own cause unless `succeeded`.
void require(bool succeeded, std::string_view doing);

OwnedCertificate read_certificate(std::string_view pem);
OwnedKey read_private_key(std::string_view pem);
OwnedKey read_public_key(std::string_view pem);

/// What `write`, given a BIO, puts in it.
template <class Write>
std::string written_pem(const Write& write) {
  const Owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  require(write(memory.get()) == 1, "write PEM");
  std::string pem(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

Holder holder_of(const X509* certificate);

}  // namespace blomers::tls
