#include "subagents/network/source.hpp"

#include <linux/rtnetlink.h>

#include <algorithm>
#include <map>
#include <set>

#include "subagents/kernel/item_name.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/netlink.hpp"
#include "subagents/kernel/rates.hpp"
#include "subagents/kernel/refresh_timer.hpp"
#include "subagents/network/link.hpp"
#include "subagents/network/net_dev.hpp"

namespace blomers::subagents::kernel {
namespace {

reports::PerSecond rate_of_sum(Counter& counter, reports::Count a, reports::Count b, Instant now) {
  return a && b ? counter.rate(*a + *b, now, Counter::Width::bits64) : std::nullopt;
}

/// A link's speed is no ceiling here: virtual devices state one and then exceed it.
reports::Throughput byte_rate(Counter& counter, reports::Count bytes, Instant now) {
  return bytes ? throughput(counter.rate(*bytes, now)) : std::nullopt;
}

class KernelNetwork final : public Source {
 public:
  explicit KernelNetwork(const std::filesystem::path& root) : root_(root), net_dev_(root / "proc/net/dev") {
    if (net_dev_.live()) netlink_ = open_netlink(NETLINK_ROUTE, RTMGRP_LINK);
  }

  reports::Reading sample(Instant now) override {
    const std::string_view text = net_dev_.read();
    reports::Network network{parse_net_dev(text, known_.size())};
    if (network.interfaces.empty() && !text.starts_with("Inter-")) return net_dev_.failure();
    if (links_refresh_.due(now) || !netlink_ ||
        !std::ranges::equal(known_, network.interfaces, {}, &Known::name, &reports::Interface::name)) {
      follow_links(network.interfaces);
    }
    for (std::size_t at = 0; at < known_.size(); ++at) complete(network.interfaces[at], known_[at], now);
    return {std::move(network)};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override {
    if (netlink_) poll_fds.push_back({.fd = netlink_.get(), .events = POLLIN});
  }

  Wake on_ready(const pollfd& /*poll_fd*/) override {
    if (!drain_netlink(netlink_)) return Wake::ignore;
    links_refresh_.request();
    return Wake::sample;
  }

 private:
  struct Counters {
    Counter received;
    Counter transmitted;
    Counter errors;
    Counter drops;
  };

  struct Known {
    std::string name;
    std::string item;  ///< its name in reports
    Link link;
    Counters counters;

    /// Counters belong to a device, which keeps its index when renamed. A new device may take an old name.
    std::pair<int, std::string_view> identity() const {
      return {link.index.value_or(0), link.index ? std::string_view() : name};
    }
  };

  void follow_links(std::vector<reports::Interface>& interfaces) {
    std::map<std::pair<int, std::string_view>, const Counters*> before;
    for (const Known& known : known_) before.emplace(known.identity(), &known.counters);

    // A long list is read in pages, between which it can shift and repeat an interface.
    std::set<std::string> names;
    std::erase_if(interfaces, [&](const reports::Interface& one) { return !names.insert(one.name).second; });

    std::vector<Known> after;
    after.reserve(interfaces.size());
    for (const reports::Interface& interface : interfaces) {
      const std::string& name = interface.name;
      after.push_back(
          {name, item_name(name), netlink_ ? query_link(netlink_, name) : read_link(root_, name)});
      const auto same = before.find(after.back().identity());
      if (same != before.end()) after.back().counters = *same->second;
    }
    known_ = std::move(after);

    std::optional<LinkLayer> outermost;
    for (const Known& known : known_) {
      const Link& link = known.link;
      if (!link.loopback && link.state != reports::LinkState::down)
        outermost = std::min(link.layer, outermost.value_or(link.layer));
    }
    outermost_ = outermost.value_or(outermost_);
  }

  void complete(reports::Interface& interface, Known& known, Instant now) const {
    interface.name = known.item;
    interface.in_total = known.link.layer <= outermost_;
    interface.index = known.link.index;
    interface.state = known.link.state;
    interface.loopback = known.link.loopback;
    interface.speed = known.link.speed;
    Counters& counters = known.counters;
    interface.receive_rate = byte_rate(counters.received, interface.received_bytes, now);
    interface.transmit_rate = byte_rate(counters.transmitted, interface.transmitted_bytes, now);
    interface.error_rate =
        rate_of_sum(counters.errors, interface.receive_errors, interface.transmit_errors, now);
    interface.drop_rate = rate_of_sum(counters.drops, interface.receive_drops, interface.transmit_drops, now);
  }

  std::filesystem::path root_;
  KernelFile net_dev_;
  FileDescriptor netlink_;
  RefreshTimer links_refresh_{Seconds{60}};    // a change of speed is not always announced
  std::vector<Known> known_;                   // in the kernel's order
  LinkLayer outermost_ = LinkLayer::hardware;  // that is in use; the node's total is counted there
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_network_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelNetwork>(options.root);
}
