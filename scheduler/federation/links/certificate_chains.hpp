// Authenticates sites with no common authority, as a web of trust. A site's ID is the fingerprint of its
// pool's authority. The site that invites it signs that key, which extends a chain of certificates.
#pragma once

#include <set>

#include "core/json_fwd.hpp"
#include "scheduler/federation/negotiation/message.hpp"
#include "wire/tls/context.hpp"

namespace blomers::federation {

/// The founding site's own certificate, and then one for each site, signed by the site before.
using CertificateChain = std::vector<std::string>;

class CertificateChains {
 public:
  CertificateChains(const Clock& clock, tls::KeyPair authority);

  const SiteId& id() const { return own_.key_fingerprint; }
  const std::string& public_key() const { return own_.public_key; }

  /// Keeps a chain that a peer issued to this site. Throws an InputError if it is invalid.
  void add(const CertificateChain& chain);
  void clear();
  /// The chains to present to `admit` at another site.
  Json shown() const;

  /// For a site that this one invites.
  CertificateChain issue(const std::string& public_key) const;

  /// Refuses these sites, and every site that joined through them.
  void refuse(std::vector<std::string> ids);
  bool is_refused(const SiteId& id) const;

  /// If one of the `shown` chains has a site in common with one of ours, issues a client certificate with
  /// which its holder may connect. Throws otherwise.
  Json admit(const Json& shown);
  /// The other side of `admit`: TLS that trusts the site `id` alone, and presents the client certificate from
  /// it.
  std::shared_ptr<const tls::Context> context_for(const SiteId& id, const Json& admission) const;
  bool is_admitted(const tls::Holder& holder) const;

 private:
  const Clock& clock_;
  tls::KeyPair authority_;
  tls::Holder own_;
  std::vector<CertificateChain> chains_;
  std::set<SiteId> ancestors_;  ///< this site, and every site in `chains_`
  std::vector<std::string> refused_;
  std::set<SiteId> admitted_;
};

}  // namespace blomers::federation
