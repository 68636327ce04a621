// Accepts connections from other sites: by invitation the first time, and then by certificate chain.
#pragma once

#include <map>

#include "db/scheduler/grant_store.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/federation/links/certificate_chains.hpp"
#include "wire/connection.hpp"

namespace blomers::federation {

class InboundLinks {
 public:
  using Handler = std::function<void(const Contact& from, const wire::Call& call)>;

  InboundLinks(wire::Methods& methods, const Clock& clock, db::Database& database,
               service::GroupCommit& commits, service::AccessControl& access_control,
               CertificateChains& chains, Contact self, bool trust_sockets);

  /// Adds a method that other sites alone may call.
  void add(std::string name, std::string_view params, Handler handler);
  /// Makes every site authenticate again.
  void close_all();

 private:
  void identify(const wire::Call& call) const;
  void invite(const wire::Call& call);
  void join(const wire::Call& call);
  void hello(const wire::Call& call);
  bool is_own_user(const wire::Credentials& shown) const;

  struct Session {
    Contact site;
    std::weak_ptr<wire::Connection> connection;
  };

  const Clock& clock_;
  db::GrantStore grants_;
  service::GroupCommit& commits_;
  service::AccessControl& access_control_;
  CertificateChains& chains_;
  Contact self_;
  bool trust_sockets_;
  wire::Methods site_methods_;
  std::shared_ptr<const wire::ConnectionOptions> site_options_;
  std::map<const wire::Connection*, Session> sessions_;
};

}  // namespace blomers::federation
