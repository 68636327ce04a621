#include "scheduler/federation/links/certificate_chains.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "wire/call.hpp"

namespace blomers::federation {
namespace {

// The names in a site's certificates. A client certificate must never count as a link of a chain.
constexpr const char* member_name = "member";
constexpr const char* client_name = "pass";

// These keep the chains within the size limit of an unauthenticated request.
constexpr std::size_t max_chain_length = 64;
constexpr std::size_t max_shown_bytes = 60'000;

/// The sites in the chain, its holder last. Throws an InputError if a signature is invalid.
std::vector<tls::Holder> holders_in(const CertificateChain& chain) {
  if (chain.empty() || chain.size() > max_chain_length)
    throw InputError("a certificate chain has 1 to 64 certificates");
  std::vector<tls::Holder> holders;
  for (const std::string& certificate : chain) {
    tls::Holder holder = tls::read_holder(certificate);
    const bool valid = holders.empty() || (holder.kind == tls::Kind::site && holder.name == member_name &&
                                           tls::signed_by(certificate, holders.back().public_key));
    if (!valid) throw InputError("a certificate in the chain was not issued by the site before it");
    holders.push_back(std::move(holder));
  }
  return holders;
}

}  // namespace

CertificateChains::CertificateChains(const Clock& clock, tls::KeyPair authority)
    : clock_(clock), authority_(std::move(authority)), own_(tls::read_holder(authority_.certificate)) {
  clear();
}

void CertificateChains::add(const CertificateChain& chain) {
  const std::vector<tls::Holder> holders = holders_in(chain);
  if (holders.back().key_fingerprint != id()) throw InputError("the certificate chain is another site's");
  const std::size_t known = ancestors_.size();
  for (const tls::Holder& holder : holders) ancestors_.insert(holder.key_fingerprint);
  if (ancestors_.size() > known) chains_.push_back(chain);
}

void CertificateChains::clear() {
  chains_.clear();
  admitted_.clear();
  ancestors_ = {id()};
}

Json CertificateChains::shown() const {
  // The site's own certificate is a chain too, for the sites that it has invited.
  Json list = Json::array({Json{{"certificates", CertificateChain{authority_.certificate}}}});
  for (const CertificateChain& chain : chains_) {
    list.push_back({{"certificates", chain}});
    if (dump_json(list).size() > max_shown_bytes) list.erase(list.size() - 1);
  }
  return list;
}

CertificateChain CertificateChains::issue(const std::string& public_key) const {
  CertificateChain chain = chains_.empty() ? CertificateChain{authority_.certificate} : chains_.front();
  if (chain.size() == max_chain_length)
    throw InputError("this site is 63 invitations away from the first; join by another");
  const Timestamp now = clock_.utc();
  chain.push_back(
      tls::issue(authority_, public_key, tls::Kind::site, member_name, now, own_.valid_until - now));
  return chain;
}

void CertificateChains::refuse(std::vector<std::string> ids) {
  if (ids != refused_) admitted_.clear();
  refused_ = std::move(ids);
}

bool CertificateChains::is_refused(const SiteId& id) const {
  return is_named({id}, refused_);
}

Json CertificateChains::admit(const Json& shown) {
  if (!shown.is_array()) refuse_member("passports", "a list");
  for (const Json& entry : shown) {
    const std::vector<tls::Holder> holders = holders_in(string_list_member(entry, "certificates"));
    // What comes before the last common site proves nothing, and is ignored.
    const auto common = std::find_if(holders.rbegin(), holders.rend(), [&](const tls::Holder& holder) {
      return ancestors_.contains(holder.key_fingerprint);
    });
    if (common == holders.rend()) continue;
    const bool refused = std::any_of(holders.rbegin(), common + 1, [&](const tls::Holder& holder) {
      return is_refused(holder.key_fingerprint);
    });
    if (refused) continue;
    admitted_.insert(holders.back().key_fingerprint);
    return {{"authority", authority_.certificate},
            {"pass", tls::issue(authority_, holders.back().public_key, tls::Kind::site, client_name,
                                clock_.utc(), Seconds{86400})}};
  }
  throw wire::RpcError(wire::Fault::forbidden, "your site is not in this federation, or is refused here");
}

std::shared_ptr<const tls::Context> CertificateChains::context_for(const SiteId& id,
                                                                   const Json& admission) const {
  const auto authority = required_member<std::string>(admission, "authority");
  if (tls::read_holder(authority).key_fingerprint != id)
    throw InputError("it named another site's authority");
  return std::make_shared<const tls::Context>(
      authority, tls::KeyPair{authority_.private_key, required_member<std::string>(admission, "pass")});
}

bool CertificateChains::is_admitted(const tls::Holder& holder) const {
  return holder.kind == tls::Kind::site && holder.name == client_name &&
         admitted_.contains(holder.key_fingerprint);
}

}  // namespace blomers::federation
