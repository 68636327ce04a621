// Lets other sites in: by invitation the first time, and by their passports ever after.
#pragma once

#include <map>

#include "db/scheduler/grant_store.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/federation/links/certificate_chains.hpp"
#include "wire/connection.hpp"

namespace blomers::service {

class InboundLinks {
 public:
  using Handler = std::function<void(const federation::Contact& from, const wire::Call& call)>;

  InboundLinks(wire::Methods& methods, const Clock& clock, db::Database& database, GroupCommit& commits,
               AccessControl& access_control, CertificateChains& chains, federation::Contact self,
               bool trust_sockets);

  /// Adds a method that other sites alone may call.
  void add(std::string name, std::string_view params, Handler handler);
  /// Makes every site show its passport again.
  void close_all();

 private:
  void knock(const wire::Call& call) const;
  void invite(const wire::Call& call);
  void join(const wire::Call& call);
  void hello(const wire::Call& call);
  bool is_own_user(const wire::Credentials& shown) const;

  struct Visitor {
    federation::Contact site;
    std::weak_ptr<wire::Connection> connection;
  };

  const Clock& clock_;
  db::GrantStore grants_;
  GroupCommit& commits_;
  AccessControl& access_control_;
  CertificateChains& chains_;
  federation::Contact self_;
  bool trust_sockets_;
  wire::Methods site_methods_;
  std::shared_ptr<const wire::ConnectionOptions> site_terms_;
  std::map<const wire::Connection*, Visitor> visitors_;
};

}  // namespace blomers::service
