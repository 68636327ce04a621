#include "protocol/federation/contact.hpp"

#include "core/json.hpp"

namespace blomers::federation {

Json to_json(const Contact& contact) {
  return {
      {"id", contact.id}, {"name", contact.name}, {"address", contact.address}, {"socket", contact.socket}};
}

Contact contact_from_json(const Json& json) {
  Contact contact{bounded_text(json, "id"), bounded_text(json, "name"), bounded_text(json, "address"),
                  bounded_text(json, "socket")};
  if (contact.id.empty()) refuse_member("id", "given");
  return contact;
}

std::string bounded_text(const Json& json, std::string_view key, std::size_t max_bytes) {
  std::string text = optional_member<std::string>(json, key).value_or("");
  if (text.size() > max_bytes) refuse_member(key, "shorter");
  return text;
}

}  // namespace blomers::federation
