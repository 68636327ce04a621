// Reads a device's interfaces from IF-MIB.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <utility>

#include "subagents/smi/device_counters.hpp"
#include "subagents/smi/device_source.hpp"

namespace blomers::snmp {
namespace {

enum IfColumn : std::uint32_t {
  if_descr = 2,
  if_type = 3,
  if_speed = 5,
  if_oper_status = 8,
  if_in_octets = 10,
  if_in_packets = 11,
  if_in_discards = 13,
  if_in_errors = 14,
  if_out_octets = 16,
  if_out_packets = 17,
  if_out_discards = 19,
  if_out_errors = 20
};
enum IfXColumn : std::uint32_t {
  if_name = 1,
  if_hc_in_octets = 6,
  if_hc_in_packets = 7,
  if_hc_out_octets = 10,
  if_hc_out_packets = 11,
  if_high_speed = 15
};
constexpr std::uint64_t software_loopback = 24;
constexpr std::uint64_t saturated_speed = std::numeric_limits<std::uint32_t>::max();

Oid column_oid(IfColumn column) {
  return mib2_oid({2, 2, 1, column});
}

Oid column_oid(IfXColumn column) {
  return mib2_oid({31, 1, 1, 1, column});
}

/// One interface's cells in ifTable and ifXTable.
struct InterfaceRow {
  const Answers& answers;
  std::uint32_t index;

  const Value& value(auto column) const { return answers.value(below(column_oid(column), {index})); }
  reports::Count number(auto column) const { return answers.number(below(column_oid(column), {index})); }
  std::string text(auto column) const { return answers.text(below(column_oid(column), {index})); }

  /// Some devices list the 64-bit counter and leave it at zero.
  const Value& widest(IfXColumn wide, IfColumn narrow) const {
    const bool kept = number(wide) && (number(wide) > 0U || number(narrow).value_or(0) == 0);
    return kept ? value(wide) : value(narrow);
  }
};

reports::Count count_of(const Value& value) {
  return value.is_number() ? reports::Count(value.number) : std::nullopt;
}

reports::Throughput speed_of(const InterfaceRow& row) {
  const std::uint64_t bits = row.number(if_speed).value_or(0);
  const auto megabits = static_cast<double>(row.number(if_high_speed).value_or(0));
  // Past 32 bits ifSpeed saturates, or on some devices wraps.
  const bool use_high = bits == 0 || bits == saturated_speed || megabits * 1e6 > saturated_speed;
  const double speed = use_high ? megabits * 1e6 : static_cast<double>(bits);
  return speed > 0 ? reports::Throughput(BytesPerSecond{speed / 8}) : std::nullopt;
}

reports::LinkState state_of(const InterfaceRow& row) {
  constexpr std::uint64_t up = 1, unknown = 4;
  const std::uint64_t status = row.number(if_oper_status).value_or(unknown);
  if (status == unknown) return reports::LinkState::unknown;
  return status == up ? reports::LinkState::up : reports::LinkState::down;
}

reports::PerSecond both_directions(reports::PerSecond in, reports::PerSecond out) {
  return in && out ? reports::PerSecond(*in + *out) : std::nullopt;
}

struct InterfaceCounters {
  std::uint32_t index = 0;
  CachedCounter received, transmitted, in_errors, out_errors, in_discards, out_discards;
};

reports::Interface read_interface(const InterfaceRow& row, InterfaceCounters& counters, Instant now) {
  reports::Interface interface;
  if (std::in_range<int>(row.index)) interface.index = static_cast<int>(row.index);
  interface.state = state_of(row);
  interface.loopback = row.number(if_type) == software_loopback;
  if (!interface.loopback) interface.speed = speed_of(row);

  const Value& received = row.widest(if_hc_in_octets, if_in_octets);
  const Value& transmitted = row.widest(if_hc_out_octets, if_out_octets);
  interface.received_bytes = count_of(received);
  interface.transmitted_bytes = count_of(transmitted);
  interface.received_packets = count_of(row.widest(if_hc_in_packets, if_in_packets));
  interface.transmitted_packets = count_of(row.widest(if_hc_out_packets, if_out_packets));
  interface.receive_errors = row.number(if_in_errors);
  interface.transmit_errors = row.number(if_out_errors);
  interface.receive_drops = row.number(if_in_discards);
  interface.transmit_drops = row.number(if_out_discards);

  interface.receive_rate = counters.received.throughput(received, now);
  interface.transmit_rate = counters.transmitted.throughput(transmitted, now);
  interface.error_rate = both_directions(counters.in_errors.rate(row.value(if_in_errors), now),
                                         counters.out_errors.rate(row.value(if_out_errors), now));
  interface.drop_rate = both_directions(counters.in_discards.rate(row.value(if_in_discards), now),
                                        counters.out_discards.rate(row.value(if_out_discards), now));
  return interface;
}

/// Whether its traffic also passes a port. Linux calls all of these Ethernet, so there the name must tell.
bool is_stacked(const InterfaceRow& row, std::string_view name) {
  // propVirtual, propMultiplexor, tunnel, l2vlan, l3ipvlan, ieee8023adLag and bridge
  constexpr std::array<std::uint64_t, 7> types{53, 54, 131, 135, 136, 161, 209};
  constexpr std::array<std::string_view, 12> prefixes{"bond", "br-", "br0",  "br1",   "docker", "tap",
                                                      "team", "tun", "veth", "virbr", "vlan",   "vmbr"};
  const bool linux_vlan =
      (name.starts_with("eth") || name.starts_with("en")) && name.find('.') != std::string_view::npos;
  return linux_vlan || std::ranges::count(types, row.number(if_type).value_or(0)) > 0 ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// Those of any column that a device may have alone.
std::set<std::uint32_t> interface_rows(const Answers& answers) {
  std::set<std::uint32_t> rows;
  for (const Oid& column : {column_oid(if_descr), column_oid(if_type), column_oid(if_name)}) {
    for (const std::uint32_t index : answers.rows(column)) rows.insert(index);
  }
  return rows;
}

class NetworkDeviceSource final : public DeviceSource {
 public:
  Query query() const override {
    Query query{RebootDetector::instances()};
    for (const IfColumn column :
         {if_descr, if_type, if_speed, if_oper_status, if_in_octets, if_in_packets, if_in_discards,
          if_in_errors, if_out_octets, if_out_packets, if_out_discards, if_out_errors}) {
      query.columns.push_back(column_oid(column));
    }
    for (const IfXColumn column :
         {if_name, if_hc_in_octets, if_hc_in_packets, if_hc_out_octets, if_hc_out_packets, if_high_speed}) {
      query.columns.push_back(column_oid(column));
    }
    return query;
  }

  reports::Reading read(const Answers& answers, Instant now) override {
    auto before = std::exchange(counters_, {});
    if (boot_.rebooted(answers, now)) before.clear();
    longest_wait_ = Seconds::max();
    reports::Network network;
    DistinctNames names;
    for (const std::uint32_t index : interface_rows(answers)) {
      const InterfaceRow row{answers, index};
      std::string name = row.text(if_name);
      name = names.take(name.empty() ? row.text(if_descr) : name, index);
      // Under a new name or number it may be another interface, so its rates start again.
      const auto known = before.find(name);
      const bool same = known != before.end() && known->second.index == index;
      InterfaceCounters& counters = counters_[name] = same ? known->second : InterfaceCounters{index};
      reports::Interface& interface = network.interfaces.emplace_back(read_interface(row, counters, now));
      interface.in_total = !interface.loopback && !is_stacked(row, name);
      interface.name = std::move(name);
      if (!row.number(if_hc_in_octets)) limit_wait_to_wrap_time(interface);
    }
    if (network.interfaces.empty()) return missing_objects("ifTable");
    // A virtual appliance may have no other kind.
    if (std::ranges::none_of(network.interfaces, &reports::Interface::in_total)) {
      for (reports::Interface& interface : network.interfaces) interface.in_total = !interface.loopback;
    }
    return {std::move(network)};
  }

  Seconds longest_wait() const override { return longest_wait_; }

 private:
  /// A 32-bit counter that wraps twice between readings would give too low a rate.
  void limit_wait_to_wrap_time(const reports::Interface& interface) {
    if (!interface.speed || interface.state == reports::LinkState::down) return;
    const Seconds wrap_time = gibibytes(4) / *interface.speed;
    longest_wait_ = std::min(longest_wait_, std::max(wrap_time * 0.9, Seconds{10}));
  }

  RebootDetector boot_;
  std::map<std::string, InterfaceCounters> counters_;
  Seconds longest_wait_ = Seconds::max();
};

}  // namespace

std::unique_ptr<DeviceSource> make_network_device_source() {
  return std::make_unique<NetworkDeviceSource>();
}

}  // namespace blomers::snmp
