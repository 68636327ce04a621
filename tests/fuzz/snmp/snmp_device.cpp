// Plays a device that answers anything, and checks that the readings are still possible ones.
#include <cstdlib>
#include <set>
#include <span>

#include "core/encoding.hpp"
#include "subagents/devices/poller.hpp"

namespace {

using namespace blomers;
using namespace blomers::snmp;

void require(bool condition) {
  if (!condition) std::abort();
}

/// Spends the fuzzer's bytes; once they are gone, every choice is the first.
struct Choices {
  std::span<const std::uint8_t> bytes;

  std::uint64_t number(int width) {
    std::uint64_t taken = 0;
    for (; width > 0 && !bytes.empty(); --width, bytes = bytes.subspan(1)) taken = taken << 8 | bytes[0];
    return taken;
  }
  std::uint32_t under(std::uint32_t bound) { return static_cast<std::uint32_t>(number(1) % bound); }
  std::string text() {
    std::string taken(under(48), 0);
    for (char& byte : taken) byte = static_cast<char>(number(1));
    return taken;
  }
};

Value any_value(Choices& input) {
  constexpr std::array types{Type::no_such_object, Type::integer, Type::octets,    Type::oid,
                             Type::counter32,      Type::ticks,   Type::counter64, Type::end_of_view};
  const Type type = types[input.under(types.size())];
  if (type == Type::octets) return {.type = type, .text = input.text()};
  if (type == Type::oid) return {.type = type, .oid = mib2_oid({25, 2, 1, input.under(10)})};
  if (type == Type::counter64) return {type, input.number(8)};
  return {type, input.number(4)};
}

Response any_response(Choices& input, const Request& request) {
  Response response;
  if (input.number(1) > 240) {
    return {input.under(2) == 0 ? Fault::none : Fault::no_answer, static_cast<ErrorStatus>(input.under(19)),
            input.number(1)};
  }
  for (Oid name : request.names) {
    if (request.kind != Request::Kind::get) {
      const bool past_first_row = name.back() >= 1000;
      if (past_first_row) name.pop_back();
      name.push_back(1000 + input.under(4));
    }
    response.varbinds.push_back({name, any_value(input)});
  }
  return response;
}

void check_share(reports::Share share) {
  require(!share || (*share >= 0 && *share <= 1));
}

template <class Item>
void check_names(const std::vector<Item>& items) {
  std::set<std::string> names;
  for (const Item& item : items)
    require(!item.name.empty() && is_utf8(item.name) && names.insert(item.name).second);
}

void check(const reports::Values& values) {
  if (const auto* cpu = std::get_if<reports::Cpu>(&values)) {
    for (const reports::Share share : {cpu->used, cpu->user, cpu->system, cpu->steal}) check_share(share);
  } else if (const auto* memory = std::get_if<reports::Memory>(&values)) {
    require(memory->available <= memory->total && memory->available.value_or(Bytes{}) >= Bytes{});
    check_share(used_share(*memory));
  } else if (const auto* network = std::get_if<reports::Network>(&values)) {
    check_names(network->interfaces);
    for (const auto& interface : network->interfaces)
      require(interface.receive_rate.value_or(BytesPerSecond{}).count >= 0);
  } else if (const auto* storage = std::get_if<reports::Storage>(&values)) {
    check_names(storage->file_systems);
    for (const auto& found : storage->file_systems)
      require(found.available <= found.total && found.total > Bytes{});
  } else if (const auto* software = std::get_if<reports::Software>(&values); software && software->packages) {
    for (const auto& package : *software->packages) require(!package.name.empty() && is_utf8(package.name));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Choices input{{data, size}};
  const auto source =
      make_device_source(reports::device_resources[input.under(reports::device_resources.size())]);
  for (Instant now{}; !input.bytes.empty(); now += Seconds{input.under(60)}) {
    Walk walk(source->query(), {});
    while (const std::optional<Request> request = walk.request()) walk.accept(any_response(input, *request));
    check(source->read(walk.answers(), now).values);
  }
  return 0;
}
