#include "scheduler/access/certificate_authority.hpp"

namespace blomers::service {

CertificateAuthority::CertificateAuthority(const Clock& clock, db::GrantStore& store) : clock_(clock) {
  if (const auto stored = store.authority()) {
    pair_ = {stored->first, stored->second};
  } else {
    pair_ = tls::new_authority(clock.utc());
    store.save_authority(pair_.private_key, pair_.certificate);
  }
  pin_ = tls::read_holder(pair_.certificate).key_fingerprint;
}

std::string CertificateAuthority::secret_for(std::string_view purpose) const {
  return tls::sha256(tls::sha256(pair_.private_key + std::string(purpose)));
}

std::string CertificateAuthority::issue(std::string_view public_key, tls::Kind kind, const std::string& name,
                                        Seconds lifetime) const {
  return tls::issue(pair_, public_key, kind, name, clock_.utc(), lifetime);
}

std::shared_ptr<const tls::Context> CertificateAuthority::scheduler_context(const std::string& hosts,
                                                                            Seconds lifetime) const {
  const std::string key = tls::new_private_key();
  const std::string certificate = tls::issue(pair_, tls::public_key_of(key), tls::Kind::scheduler,
                                             "scheduler", clock_.utc(), lifetime, hosts);
  return std::make_shared<const tls::Context>(pair_.certificate, tls::KeyPair{key, certificate});
}

}  // namespace blomers::service
