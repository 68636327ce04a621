// How sites know each other with no common authority. A site's ID is the fingerprint of its own pool's
// authority. Whoever invites it signs that key, and the chain of such signatures is its passport.
#pragma once

#include <set>

#include "core/json_fwd.hpp"
#include "scheduler/federation/negotiation/message.hpp"
#include "wire/tls/context.hpp"

namespace blomers::service {

/// Certificates: a founder's own, and then one for each site, signed by the site before.
using CertificateChain = std::vector<std::string>;

class CertificateChains {
 public:
  CertificateChains(const Clock& clock, tls::KeyPair authority);

  const federation::SiteId& id() const { return own_.key_fingerprint; }
  const std::string& public_key() const { return own_.public_key; }

  /// Keeps a passport that a peer has made for this site. Throws an InputError if it is none.
  void add(const CertificateChain& passport);
  void clear();
  /// For `admit`, at another site.
  Json shown() const;

  /// For a site that this one invites.
  CertificateChain issue(const std::string& public_key) const;

  /// Shuts out these sites, and every site that came in by their invitations.
  void refuse(std::vector<std::string> ids);
  bool is_refused(const federation::SiteId& id) const;

  /// If one of the `shown` passports has a site in common with one of ours: a certificate of our own
  /// authority's, with which its holder may connect. It is useless to anyone else. Throws otherwise.
  Json admit(const Json& shown);
  /// The other side of `admit`: TLS that trusts the site `id` alone, and shows the pass that it gave.
  std::shared_ptr<const tls::Context> context_for(const federation::SiteId& id, const Json& admission) const;
  bool is_admitted(const tls::Holder& holder) const;

 private:
  const Clock& clock_;
  tls::KeyPair authority_;
  tls::Holder own_;
  std::vector<CertificateChain> chains_;
  std::set<federation::SiteId> forebears_;  ///< every site in them
  std::vector<std::string> refused_;
  std::set<federation::SiteId> admitted_;
};

}  // namespace blomers::service
