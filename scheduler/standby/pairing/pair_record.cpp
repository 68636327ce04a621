#include "scheduler/standby/pairing/pair_record.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "db/scheduler/state_files.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::standby {
namespace {

constexpr int pair_file_version = 1;

Member stored_member(const Json& json) {
  return {required_member<std::string>(json, "id"), required_member<std::string>(json, "address"),
          required_member<std::string>(json, "socket")};
}

Json member_to_store(const Member& stored) {
  return {{"id", stored.id}, {"address", stored.address}, {"socket", stored.socket}};
}

}  // namespace

std::optional<PairRecord> PairRecord::load(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / db::pair_file_name;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  const Json json = parse_json(read_file(file, kibibytes(64)), file.string());
  try {
    if (required_member<int>(json, "version") > pair_file_version)
      throw InputError("it is from a newer blomers; upgrade this one");
    const Json& other = member(json, "peer");
    return PairRecord{required_member<std::string>(json, "pair"),
                      required_member<std::string>(json, "secret"),
                      required_member<std::string>(json, "private_key"),
                      stored_member(member(json, "self")),
                      other.is_null() ? std::nullopt : std::optional(stored_member(other)),
                      required_member<bool>(json, "primary"),
                      required_member<std::int64_t>(json, "term"),
                      required_member<bool>(json, "in_step"),
                      required_member<bool>(json, "has_copy"),
                      required_member<bool>(json, "diverged"),
                      required_member<bool>(json, "automatic"),
                      required_member<std::string>(json, "site")};
  } catch (const InputError& error) {
    throw InputError({file.string()}, error.cause());
  }
}

void PairRecord::save(const std::filesystem::path& folder) const {
  Json json{{"version", pair_file_version},
            {"pair", pair},
            {"secret", secret},
            {"private_key", private_key},
            {"self", member_to_store(self)},
            {"primary", is_primary},
            {"term", term},
            {"in_step", in_step},
            {"has_copy", has_copy},
            {"diverged", diverged},
            {"automatic", automatic},
            {"site", site}};
  if (peer) json["peer"] = member_to_store(*peer);
  replace_file(folder / db::pair_file_name, dump_json(json, 2) + '\n', std::filesystem::perms{0600});
}

std::optional<wire::Endpoint> PairRecord::peer_endpoint() const {
  if (!peer->socket.empty()) return wire::Endpoint::unix_socket(peer->socket);
  if (peer->address.empty()) return std::nullopt;
  return wire::Endpoint::parse(peer->address, wire::scheduler_port);
}

std::string PairRecord::proof_of(std::int64_t of_term) const {
  return tls::sha256(tls::sha256(secret + std::to_string(of_term)));
}

PairRecord PairRecord::deposed(std::int64_t new_term) const {
  PairRecord record = *this;
  record.is_primary = false;
  record.term = std::max(term, new_term);
  record.diverged = !in_step;
  record.in_step = false;
  return record;
}

std::string public_address(const wire::Endpoint& bound, const std::string& public_host,
                           const std::string& earlier) {
  if (bound.is_unix()) return "";
  std::string host = public_host.empty() ? bound.host : public_host;
  if (host == "0.0.0.0" || host == "::")
    host = earlier.empty() ? host_name() : wire::Endpoint::parse(earlier, wire::scheduler_port).host;
  return wire::Endpoint{host, bound.port}.to_string();
}

}  // namespace blomers::standby
