#include "scheduler/standby/pairing/greeting.hpp"

#include <unistd.h>

#include "core/json.hpp"
#include "wire/connection.hpp"

namespace blomers::standby {

Greeting Greeting::of(const PairRecord& record) {
  return {record.pair, record.self, record.peer ? record.peer->id : "", record.is_primary, record.term};
}

Greeting Greeting::from_json(const Json& json) {
  return {required_member<std::string>(json, "pair"),
          {required_member<std::string>(json, "from"), required_member<std::string>(json, "address"),
           required_member<std::string>(json, "socket")},
          required_member<std::string>(json, "to"),
          required_member<bool>(json, "primary"),
          required_member<std::int64_t>(json, "term")};
}

Json Greeting::to_json() const {
  return {{"pair", pair},          {"from", from.id}, {"address", from.address},
          {"socket", from.socket}, {"to", to},        {"primary", is_primary},
          {"term", term}};
}

bool Greeting::outranks(const PairRecord& record) const {
  return pair == record.pair &&
         (term > record.term || (term == record.term && is_primary && from.id > record.self.id));
}

bool Greeting::matches(const PairRecord& record) const {
  return pair == record.pair && to == record.self.id && record.peer && from.id == record.peer->id;
}

bool is_from_peer(const wire::Call& call, const PairRecord& record) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection || !record.peer) return false;
  const wire::Credentials& shown = connection->credentials();
  return shown.uid == ::geteuid() ||
         (shown.certificate && shown.certificate->key_fingerprint == record.peer->id);
}

void require_scheduler(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (connection) {
    const wire::Credentials& shown = connection->credentials();
    if (shown.uid == ::geteuid() || (shown.certificate && shown.certificate->kind == tls::Kind::scheduler))
      return;
  }
  throw wire::RpcError(wire::Fault::forbidden, "only the other scheduler of a pair may call this");
}

}  // namespace blomers::standby
