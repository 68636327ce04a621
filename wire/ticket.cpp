#include "wire/ticket.hpp"

#include "core/text.hpp"

namespace blomers::wire {

std::optional<Ticket> Ticket::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(trim(text), "-");
  if (parts.size() != 3 || parts[0] != "blomers1" || parts[1].size() != 64 || parts[2].size() != 32)
    return std::nullopt;
  return Ticket{std::string(parts[1]), std::string(parts[2])};
}

std::string Ticket::to_string() const {
  return "blomers1-" + pin + '-' + secret;
}

}  // namespace blomers::wire
