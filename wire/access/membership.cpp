#include "wire/access/membership.hpp"

#include "core/json.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/client.hpp"

namespace blomers::wire {
namespace {

constexpr int membership_version = 1;

}  // namespace

std::optional<Membership> Membership::load(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  const Json json = parse_json(read_text_file(file, mebibytes(1)), file.string());
  try {
    if (required_member<int>(json, "version") > membership_version)
      throw InputError("it is from a newer blomers; upgrade this one");
    Membership membership{Endpoint::parse(required_member<std::string>(json, "scheduler"), scheduler_port),
                          required_member<std::string>(json, "authority"),
                          {required_member<std::string>(json, "private_key"),
                           required_member<std::string>(json, "certificate")},
                          string_list_member(json, "machine")};
    if (tls::read_holder(membership.own.certificate).public_key !=
        tls::public_key_of(membership.own.private_key)) {
      throw InputError("its certificate is not for its key");
    }
    tls::read_holder(membership.authority);
    return membership;
  } catch (const InputError& error) {
    throw InputError({file.string()}, error.cause());
  }
}

void Membership::save(const std::filesystem::path& file) const {
  const Json json{{"version", membership_version},  {"scheduler", scheduler.to_string()},
                  {"authority", authority},         {"private_key", own.private_key},
                  {"certificate", own.certificate}, {"machine", machine}};
  replace_file(file, dump_json(json, 2) + '\n', std::filesystem::perms{0600});
}

Target Membership::target() const {
  return {scheduler, std::make_shared<const tls::Context>(authority, own)};
}

Timestamp Membership::renewal_time() const {
  const tls::Holder holder = tls::read_holder(own.certificate);
  const Timestamp issued = holder.valid_from + tls::backdating;
  return issued + (holder.valid_until - issued) / 3;
}

void Membership::renew(const Json& answer) {
  authority = required_member<std::string>(answer, "authority");
  own.certificate = required_member<std::string>(answer, "certificate");
}

Membership join_pool(const Endpoint& scheduler, std::string_view invitation, tls::Kind kind,
                     const std::string& name, const std::string& private_key) {
  const PinnedToken token = read_invitation(invitation);
  const std::string key = private_key.empty() ? tls::new_private_key() : private_key;
  try {
    Client client(Target{scheduler, tls::Context::pinned_to(token.pin)});
    const Json answer = client.call("pool.join", {{"invitation", token.to_string()},
                                                  {"public_key", tls::public_key_of(key)},
                                                  {"name", name},
                                                  {"kind", name_of(kind)}});
    return {scheduler,
            required_member<std::string>(answer, "authority"),
            {key, required_member<std::string>(answer, "certificate")}};
  } catch (const RpcError& error) {
    if (error.fault() != Fault::key_refused || private_key.empty()) throw;
    return join_pool(scheduler, invitation, kind, name);
  }
}

}  // namespace blomers::wire
