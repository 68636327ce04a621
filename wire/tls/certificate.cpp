#include "wire/tls/certificate.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <array>

#include "core/text.hpp"
#include "wire/tls/openssl.hpp"

namespace blomers::tls {
namespace {

std::string subject_field(const X509* certificate, int field) {
  std::array<char, 256> text{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), field, text.data(), text.size());
  return text.data();
}

Timestamp timestamp_of(const ASN1_TIME* time) {
  std::tm fields{};
  ASN1_TIME_to_tm(time, &fields);
  return from_unix_seconds(static_cast<double>(timegm(&fields)));
}

std::string fingerprint_of(const EVP_PKEY* key) {
  return sha256(written_pem([&](BIO* out) { return i2d_PUBKEY_bio(out, key); }));
}

void add_extension(X509* certificate, X509* issuer, int id, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
  require(extension && X509_add_ext(certificate, extension.get(), -1) == 1, "add to a certificate");
}

OwnedCertificate draft_certificate(EVP_PKEY* key, Kind kind, const std::string& name, Timestamp now,
                                   Seconds lifetime) {
  OwnedCertificate certificate(X509_new());
  X509_set_version(certificate.get(), X509_VERSION_3);
  const Owned<BIGNUM, BN_free> serial(BN_new());
  BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY);
  BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate.get()));
  ASN1_TIME_set(X509_getm_notBefore(certificate.get()),
                static_cast<std::time_t>(unix_seconds(now - backdating)));
  ASN1_TIME_set(X509_getm_notAfter(certificate.get()),
                static_cast<std::time_t>(unix_seconds(now + lifetime)));
  for (const auto& [field, text] :
       {std::pair{NID_organizationalUnitName, name_of(kind)}, {NID_commonName, name}}) {
    require(X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate.get()), field, MBSTRING_UTF8,
                                       reinterpret_cast<const unsigned char*>(text.data()),
                                       static_cast<int>(text.size()), -1, 0) == 1,
            "put a name in a certificate");
  }
  require(X509_set_pubkey(certificate.get(), key) == 1, "put a key in a certificate");
  return certificate;
}

std::string signed_pem(X509* certificate, X509* issuer, EVP_PKEY* issuer_key) {
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
  add_extension(certificate, issuer, NID_subject_key_identifier, "hash");
  add_extension(certificate, issuer, NID_authority_key_identifier, "keyid");
  require(X509_sign(certificate, issuer_key, EVP_sha256()) > 0, "sign a certificate");
  return written_pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

OwnedCertificate draft_authority(EVP_PKEY* key, const std::string& name, Timestamp now) {
  constexpr Seconds lifetime{50 * 365.25 * 86400};
  OwnedCertificate draft = draft_certificate(key, Kind::authority, name, now, lifetime);
  add_extension(draft.get(), draft.get(), NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  add_extension(draft.get(), draft.get(), NID_key_usage, "critical,keyCertSign");
  return draft;
}

std::string alternative_names(std::string_view hosts) {
  std::vector<std::string> names;
  for (const std::string_view piece : split(hosts, " ,")) {
    const std::string host(piece);
    in6_addr ignored{};
    const bool numeric = ::inet_pton(AF_INET, host.c_str(), &ignored) == 1 ||
                         ::inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
    names.push_back((numeric ? "IP:" : "DNS:") + host);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 5> names{"authority", "scheduler", "node", "user", "site"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string new_private_key() {
  const OwnedKey key(EVP_EC_gen("P-256"));
  require(key != nullptr, "make a key");
  return written_pem([&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

std::string public_key_of(std::string_view private_key) {
  return written_pem(
      [&](BIO* out) { return PEM_write_bio_PUBKEY(out, read_private_key(private_key).get()); });
}

std::string fingerprint_of_key(std::string_view public_key) {
  return fingerprint_of(read_public_key(public_key).get());
}

Holder holder_of(const X509* certificate) {
  Holder holder{.name = subject_field(certificate, NID_commonName),
                .public_key = written_pem(
                    [&](BIO* out) { return PEM_write_bio_PUBKEY(out, X509_get0_pubkey(certificate)); }),
                .key_fingerprint = fingerprint_of(X509_get0_pubkey(certificate)),
                .valid_from = timestamp_of(X509_get0_notBefore(certificate)),
                .valid_until = timestamp_of(X509_get0_notAfter(certificate))};
  for (const Kind kind : {Kind::authority, Kind::scheduler, Kind::node, Kind::site}) {
    if (subject_field(certificate, NID_organizationalUnitName) == name_of(kind)) holder.kind = kind;
  }
  return holder;
}

Holder read_holder(std::string_view certificate) {
  return holder_of(read_certificate(certificate).get());
}

bool signed_by(std::string_view certificate, std::string_view public_key) {
  const bool sound = X509_verify(read_certificate(certificate).get(), read_public_key(public_key).get()) == 1;
  ERR_clear_error();  // or the next session on this thread would take it for its own
  return sound;
}

KeyPair new_authority(Timestamp now) {
  KeyPair authority{.private_key = new_private_key()};
  const OwnedKey key = read_private_key(authority.private_key);
  const OwnedCertificate root =
      draft_authority(key.get(), "blomers " + fingerprint_of(key.get()).substr(0, 12), now);
  authority.certificate = signed_pem(root.get(), root.get(), key.get());
  return authority;
}

RotatedAuthority rotate_authority(const KeyPair& old, Timestamp now) {
  RotatedAuthority next{.authority = {.private_key = new_private_key()}};
  const OwnedKey key = read_private_key(next.authority.private_key);
  // With the same name the link is self-issued, and so does not count against the root's path length of 0.
  const std::string name = read_holder(old.certificate).name;
  const OwnedCertificate root = draft_authority(key.get(), name, now);
  next.authority.certificate = signed_pem(root.get(), root.get(), key.get());
  next.link = signed_pem(draft_authority(key.get(), name, now).get(), read_certificate(old.certificate).get(),
                         read_private_key(old.private_key).get());
  return next;
}

std::string issue(const KeyPair& authority, std::string_view public_key, Kind kind, const std::string& name,
                  Timestamp now, Seconds lifetime, std::string_view hosts) {
  const OwnedCertificate root = read_certificate(authority.certificate);
  const OwnedCertificate leaf =
      draft_certificate(read_public_key(public_key).get(), kind, name, now, lifetime);
  add_extension(leaf.get(), root.get(), NID_basic_constraints, "critical,CA:FALSE");
  add_extension(leaf.get(), root.get(), NID_ext_key_usage,
                kind == Kind::user ? "clientAuth" : "clientAuth,serverAuth");
  if (!hosts.empty()) add_extension(leaf.get(), root.get(), NID_subject_alt_name, alternative_names(hosts));
  return signed_pem(leaf.get(), root.get(), read_private_key(authority.private_key).get());
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  require(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) == 1, "hash");
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace blomers::tls
