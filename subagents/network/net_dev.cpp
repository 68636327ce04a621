#include "subagents/network/net_dev.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {

std::vector<reports::Interface> parse_net_dev(std::string_view text, std::size_t expected) {
  std::vector<reports::Interface> interfaces;
  interfaces.reserve(expected);
  while (!text.empty()) {
    std::string_view line = take_line(text);
    // Old kernels put no space after the colon, and list aliases such as "eth0:1".
    const std::size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) continue;
    reports::Interface interface {
      .name = std::string(trim(line.substr(0, colon)))
    };
    line.remove_prefix(colon + 1);
    interface.received_bytes = take_number(line);
    interface.received_packets = take_number(line);
    interface.receive_errors = take_number(line);
    interface.receive_drops = take_number(line);
    skip_fields(line, 4);
    interface.transmitted_bytes = take_number(line);
    interface.transmitted_packets = take_number(line);
    interface.transmit_errors = take_number(line);
    interface.transmit_drops = take_number(line);
    if (!interface.name.empty() && interface.received_bytes) interfaces.push_back(std::move(interface));
  }
  return interfaces;
}

}  // namespace blomers::subagents::kernel
