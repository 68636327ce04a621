#include "wire/net/identity.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::wire {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> names{"stranger", "reader", "submitter", "admin"};
  return names.at(static_cast<std::size_t>(role));
}

Role parse_role(std::string_view name) {
  for (const Role role : {Role::reader, Role::submitter, Role::admin}) {
    if (equals_ignoring_case(name, name_of(role))) return role;
  }
  throw InputError(in_quotes(name) + " is not a role; use reader, submitter or admin");
}

Caller local_caller(const Credentials& credentials) {
  if (!credentials.uid) return {"", credentials.local ? Role::reader : Role::unprivileged};
  const bool in_charge = *credentials.uid == 0 || *credentials.uid == ::geteuid();
  return {user_name(*credentials.uid), in_charge ? Role::admin : Role::submitter};
}

std::string user_name(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  ::getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? entry.pw_name : std::to_string(uid);
}

}  // namespace blomers::wire
