#include "scheduler/access/certificate_authority.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace blomers::service {

CertificateAuthority::CertificateAuthority(const Clock& clock, db::GrantStore& store) : clock_(clock) {
  if (const auto stored = store.authority()) {
    first_ = {stored->first, stored->second};
  } else {
    first_ = tls::new_authority(clock.utc());
    store.save_authority(first_.private_key, first_.certificate);
  }
  reload(store);
}

void CertificateAuthority::reload(db::GrantStore& store) {
  rotations_ = store.rotations();
  pair_ = rotations_.empty() ? first_
                             : tls::KeyPair{rotations_.back().private_key, rotations_.back().certificate};
  pin_ = tls::read_holder(pair_.certificate).key_fingerprint;
}

Timestamp CertificateAuthority::since() const {
  return tls::read_holder(pair_.certificate).valid_from + tls::backdating;
}

void CertificateAuthority::store_next_key(db::GrantStore& store) const {
  constexpr std::int64_t most_rotations = 50;  // each adds a certificate to every handshake
  if (rotation() >= most_rotations)
    throw InputError(fmt::format("the key has been rotated {} times, which is the limit", most_rotations));
  if (std::ssize(store.rotations()) != rotation()) throw InputError("the key is being rotated already");
  const auto [authority, link] = tls::rotate_authority(pair_, clock_.utc());
  store.add_rotation({rotation() + 1, clock_.utc(), authority.private_key, authority.certificate, link});
}

std::string CertificateAuthority::secret_for(std::string_view purpose) const {
  return tls::sha256(tls::sha256(first_.private_key + std::string(purpose)));
}

std::string CertificateAuthority::issue(std::string_view public_key, tls::Kind kind, const std::string& name,
                                        Seconds lifetime) const {
  return tls::issue(pair_, public_key, kind, name, clock_.utc(), lifetime);
}

std::shared_ptr<const tls::Context> CertificateAuthority::scheduler_context(const std::string& hosts,
                                                                            Seconds lifetime,
                                                                            const std::string& key) const {
  const std::string certificate = tls::issue(pair_, tls::public_key_of(key), tls::Kind::scheduler,
                                             "scheduler", clock_.utc(), lifetime, hosts);
  // An earlier key can forge no member, since a certificate counts only if its own key has a grant.
  std::vector roots{first_.certificate};
  std::vector chain{first_.certificate};
  for (const db::Rotation& each : rotations_) {
    roots.push_back(each.certificate);
    chain.insert(chain.begin(), each.link);
  }
  return std::make_shared<const tls::Context>(roots, tls::KeyPair{key, certificate}, chain);
}

}  // namespace blomers::service
