#include "scheduler/federation/links/certificate_chains.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "scheduler/federation/negotiation/hosting_rules.hpp"
#include "wire/call.hpp"

namespace blomers::service {
namespace {

// The names in a site's certificates. A pass must never serve as a link of a passport.
constexpr const char* member_name = "member";
constexpr const char* pass_name = "pass";

// Both fit in a stranger's message.
constexpr std::size_t longest_passport = 64;
constexpr std::size_t most_shown_bytes = 60'000;

/// The sites in the passport, its holder last. Throws an InputError if a signature is false.
std::vector<tls::Holder> holders_in(const CertificateChain& passport) {
  if (passport.empty() || passport.size() > longest_passport)
    throw InputError("a passport has 1 to 64 certificates");
  std::vector<tls::Holder> holders;
  for (const std::string& certificate : passport) {
    tls::Holder holder = tls::read_holder(certificate);
    const bool sound = holders.empty() || (holder.kind == tls::Kind::site && holder.name == member_name &&
                                           tls::signed_by(certificate, holders.back().public_key));
    if (!sound) throw InputError("a certificate in the passport is no invitation by the site before it");
    holders.push_back(std::move(holder));
  }
  return holders;
}

}  // namespace

CertificateChains::CertificateChains(const Clock& clock, tls::KeyPair authority)
    : clock_(clock), authority_(std::move(authority)), own_(tls::read_holder(authority_.certificate)) {
  clear();
}

void CertificateChains::add(const CertificateChain& passport) {
  const std::vector<tls::Holder> holders = holders_in(passport);
  if (holders.back().key_fingerprint != id()) throw InputError("the passport is another site's");
  const std::size_t known = forebears_.size();
  for (const tls::Holder& holder : holders) forebears_.insert(holder.key_fingerprint);
  if (forebears_.size() > known) chains_.push_back(passport);
}

void CertificateChains::clear() {
  chains_.clear();
  admitted_.clear();
  forebears_ = {id()};
}

Json CertificateChains::shown() const {
  // The site's own certificate is a passport too, for those that it has invited.
  Json list = Json::array({Json{{"certificates", CertificateChain{authority_.certificate}}}});
  for (const CertificateChain& passport : chains_) {
    list.push_back({{"certificates", passport}});
    if (dump_json(list).size() > most_shown_bytes) list.erase(list.size() - 1);
  }
  return list;
}

CertificateChain CertificateChains::issue(const std::string& public_key) const {
  CertificateChain passport = chains_.empty() ? CertificateChain{authority_.certificate} : chains_.front();
  if (passport.size() == longest_passport)
    throw InputError("this site is 63 invitations away from the first; join by another");
  const Timestamp now = clock_.utc();
  passport.push_back(
      tls::issue(authority_, public_key, tls::Kind::site, member_name, now, own_.valid_until - now));
  return passport;
}

void CertificateChains::refuse(std::vector<std::string> ids) {
  if (ids != refused_) admitted_.clear();
  refused_ = std::move(ids);
}

bool CertificateChains::is_refused(const federation::SiteId& id) const {
  return federation::is_named({id}, refused_);
}

Json CertificateChains::admit(const Json& shown) {
  if (!shown.is_array()) refuse_member("passports", "a list");
  for (const Json& entry : shown) {
    const std::vector<tls::Holder> holders = holders_in(string_list_member(entry, "certificates"));
    // What comes before the last common site proves nothing, and counts for nothing.
    const auto common = std::find_if(holders.rbegin(), holders.rend(), [&](const tls::Holder& holder) {
      return forebears_.contains(holder.key_fingerprint);
    });
    if (common == holders.rend()) continue;
    const bool refused = std::any_of(holders.rbegin(), common + 1, [&](const tls::Holder& holder) {
      return is_refused(holder.key_fingerprint);
    });
    if (refused) continue;
    admitted_.insert(holders.back().key_fingerprint);
    return {{"authority", authority_.certificate},
            {"pass", tls::issue(authority_, holders.back().public_key, tls::Kind::site, pass_name,
                                clock_.utc(), Seconds{86400})}};
  }
  throw wire::RpcError(wire::Fault::forbidden, "your site is not of this community, or is refused here");
}

std::shared_ptr<const tls::Context> CertificateChains::context_for(const federation::SiteId& id,
                                                                   const Json& admission) const {
  const auto authority = required_member<std::string>(admission, "authority");
  if (tls::read_holder(authority).key_fingerprint != id)
    throw InputError("it named another site's authority");
  return std::make_shared<const tls::Context>(
      authority, tls::KeyPair{authority_.private_key, required_member<std::string>(admission, "pass")});
}

bool CertificateChains::is_admitted(const tls::Holder& holder) const {
  return holder.kind == tls::Kind::site && holder.name == pass_name &&
         admitted_.contains(holder.key_fingerprint);
}

}  // namespace blomers::service
