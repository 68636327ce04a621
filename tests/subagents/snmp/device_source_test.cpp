#include <gmock/gmock.h>

#include "core/text.hpp"
#include "subagents/devices/poller.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;
using reports::Status;
using testing::ElementsAre;

Oid arcs_of(std::string_view text) {
  Oid name = text.starts_with("ucd") ? ucd_oid({}) : mib2_oid({});
  for (const std::string_view arc : split(text, "ucd.")) name.push_back(*parse_number<std::uint32_t>(arc));
  return name;
}

/// A name is under mib-2, or under ucdavis if it starts with "ucd".
using Cells = std::vector<std::pair<std::string, Value>>;

Value integer(std::int32_t number) {
  return {Type::integer, static_cast<std::uint32_t>(number)};
}
Value counter32(std::uint64_t number) {
  return {Type::counter32, number & 0xffff'ffff};
}
Value counter64(std::uint64_t number) {
  return {Type::counter64, number};
}
Value ticks(std::uint64_t number) {
  return {Type::ticks, number & 0xffff'ffff};
}
Value octets(std::string text) {
  return {.type = Type::octets, .text = std::move(text)};
}

Cells operator+(Cells a, const Cells& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Cells area(int index, std::uint32_t type, std::string name, int unit, int size, int used) {
  const std::string row = "." + std::to_string(index);
  return {{"25.2.3.1.2" + row, {.type = Type::oid, .oid = mib2_oid({25, 2, 1, type})}},
          {"25.2.3.1.3" + row, octets(std::move(name))},
          {"25.2.3.1.4" + row, integer(unit)},
          {"25.2.3.1.5" + row, integer(size)},
          {"25.2.3.1.6" + row, integer(used)}};
}

/// Gives a source only what its query asks for, as a device would.
class Polled {
 public:
  explicit Polled(Resource resource) : source(make_device_source(resource)) {}

  reports::Reading read(const Cells& cells, double second = 0) const {
    const Query query = source->query();
    Answers answers;
    for (const auto& [text, value] : cells) {
      const Oid name = arcs_of(text);
      const auto holds = [&](const Oid& column) { return is_within(name, column); };
      if (std::ranges::count(query.instances, name) > 0 || std::ranges::any_of(query.columns, holds)) {
        answers.add({name, value});
      }
    }
    return source->read(answers, Instant{Seconds{second}});
  }

  template <class Kind>
  Kind values(const Cells& cells, double second = 0) const {
    return std::get<Kind>(read(cells, second).values);
  }

  std::unique_ptr<DeviceSource> source;
};

TEST(DeviceSources, CallAMissingMibAbsent) {
  for (const Resource resource : reports::standard_resources) {
    const reports::Reading reading = Polled(resource).read({{"1.3.0", ticks(5)}});
    EXPECT_EQ(reading.status, Status::absent);
    EXPECT_THAT(reading.error, testing::HasSubstr("hides it"));
  }
}

Cells cpu_ticks(std::uint64_t user, std::uint64_t idle, std::uint64_t uptime = 100'000) {
  return {{"25.1.1.0", ticks(uptime)},      {"25.3.3.1.1.7", {Type::oid}},
          {"25.3.3.1.1.9", {Type::oid}},    {"ucd.11.50.0", counter32(user)},
          {"ucd.11.53.0", counter32(idle)}, {"ucd.11.65.0", counter32(user)}};
}

TEST(CpuDeviceSource, StartsWithTheDevicesOwnMeans) {
  const auto cpu = Polled(Resource::cpu)
                       .values<reports::Cpu>({{"25.3.3.1.2.4", integer(10)},
                                              {"25.3.3.1.2.8", integer(50)},
                                              {"25.3.3.1.2.9", integer(-1)},
                                              {"25.3.2.1.3.4", octets("Fast 9")},
                                              {"ucd.10.1.5.2", integer(125)}});
  EXPECT_EQ(cpu.count, 3);
  EXPECT_DOUBLE_EQ(*cpu.used, 0.3);
  EXPECT_EQ(cpu.model, "Fast 9");
  EXPECT_EQ(cpu.load5, 1.25);
  EXPECT_FALSE(cpu.load1 || cpu.processors[2].used);
}

TEST(CpuDeviceSource, FollowsTicksThroughACacheAWrapAndAReboot) {
  const Polled device(Resource::cpu);
  const std::uint64_t idle = 0xffff'ff00;
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5000, idle), 0).count, 2);
  EXPECT_TRUE(device.source->warming_up());
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 5).used, 0.25);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 6).used, 0.25);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 60).used, std::nullopt);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(6000, 9000, 500), 120).used, std::nullopt);
}

TEST(CpuDeviceSource, CountsTheKernelTimeOfBsdOnce) {
  const auto after = [](std::uint64_t n) {
    return cpu_ticks(0, 700 * n) + Cells{{"ucd.11.52.0", counter32(300 * n)},
                                         {"ucd.11.55.0", counter32(200 * n)},
                                         {"ucd.11.56.0", counter32(100 * n)}};
  };
  const Polled device(Resource::cpu);
  device.read(after(1), 0);
  EXPECT_EQ(device.values<reports::Cpu>(after(2), 5).used, 0.3);
}

TEST(MemoryDeviceSource, FindsWhatIsReallyAvailable) {
  const Cells ucd{{"25.2.2.0", integer(1000)}, {"ucd.4.6.0", integer(100)}, {"ucd.4.14.0", integer(20)}};
  const std::vector<std::tuple<const char*, Cells, std::int64_t, std::int64_t>> cases{
      {"caches are free", ucd + Cells{{"ucd.4.15.0", integer(300)}}, 1000, 420},
      {"the kernel's estimate", ucd + Cells{{"ucd.4.27.0", counter64(350)}}, 1000, 350},
      {"an impossible cache", ucd + Cells{{"ucd.4.15.0", integer(90'000)}}, 1000, 120},
      {"caches counted already", ucd + Cells{{"ucd.4.15.0", integer(950)}}, 1000, 100},
      {"rows that overlap", area(1, 2, "Real", 4096, 50, 40) + area(2, 2, "Physical", 4096, 200, 150), 800,
       200},
      {"the host MIB alone", area(1, 2, "RAM", 1024, 900, 800) + area(7, 1, "Cached memory", 1024, 50, 50),
       900, 150},
      {"caches of the type RAM",
       area(1, 2, "RAM", 1024, 900, 800) + area(2, 2, "RAM (Buffers)", 1024, 900, 30) +
           area(3, 2, "RAM (Cache)", 1024, 900, 400),
       900, 530},
      {"an available row that leaves out the cache",
       area(1, 2, "Physical memory", 1024, 900, 600) + area(7, 1, "Cached memory", 1024, 200, 200) +
           area(11, 1, "Available memory", 1024, 290, 0),
       900, 500},
      {"an available row that agrees",
       area(1, 2, "Physical memory", 1024, 900, 600) + area(7, 1, "Cached memory", 1024, 200, 200) +
           area(11, 1, "Available memory", 1024, 490, 0),
       900, 490},
      {"BSD's inactive pages",
       area(1, 2, "Physical memory", 1024, 900, 800) + area(2, 2, "Real memory", 1024, 50, 40) +
           area(7, 1, "Cached memory", 1024, 200, 200),
       900, 100},
      {"a cache that grew while it was read",
       area(1, 2, "RAM", 1024, 900, 800) + area(7, 1, "Cached memory", 1024, 50, 54), 900, 154},
      {"a disk's cache", area(1, 2, "RAM", 1024, 900, 800) + area(9, 1, "/var/cache", 1024, 50, 50), 900,
       100},
      {"hrMemorySize in bytes", Cells{{"25.2.2.0", integer(921'600)}} + area(1, 2, "RAM", 1024, 900, 800),
       900, 100},
      {"MIBs that contradict each other", ucd + area(1, 2, "Real Memory", 1024, 1000, 300), 1000, 720},
      {"a row without the buffers",
       ucd + Cells{{"ucd.4.15.0", integer(300)}} + area(1, 2, "RAM", 1024, 1000, 580), 1000, 420},
      {"RAM of the type other", area(1, 1, "Main Memory", 1024, 900, 800), 900, 100},
      {"3 TiB", {{"25.2.2.0", integer(-(1 << 30))}, {"ucd.4.6.0", integer(7)}}, 3LL << 30, 7}};
  for (const auto& [title, cells, total, available] : cases) {
    const auto memory = Polled(Resource::memory).values<reports::Memory>(cells);
    EXPECT_EQ(memory.total, kibibytes(total)) << title;
    EXPECT_EQ(memory.available, kibibytes(available)) << title;
  }
}

TEST(MemoryDeviceSource, GivesOnlyAShareIfTheUnitIsUnknown) {
  const auto memory = Polled(Resource::memory).values<reports::Memory>(area(1, 2, "RAM", 0, 800, 200));
  EXPECT_EQ(memory.total, std::nullopt);
  EXPECT_EQ(used_share(memory), 0.25);
}

std::vector<std::string> file_system_names(const Cells& cells) {
  std::vector<std::string> names;
  const reports::Reading reading = Polled(Resource::storage).read(cells);
  if (const auto* storage = std::get_if<reports::Storage>(&reading.values)) {
    for (const reports::FileSystem& found : storage->file_systems) names.push_back(found.name);
  }
  return names;
}

TEST(StorageDeviceSource, SeesThroughOddTypes) {
  const auto typed = [](const Value& type, const char* name) {
    Cells cells = area(1, 0, name, 1024, 9, 1);
    cells.front().second = type;
    return cells;
  };
  const auto oid = [](Oid arcs) { return Value{.type = Type::oid, .oid = std::move(arcs)}; };
  for (const Value& type : {oid(mib2_oid({25, 2, 1, 4, 0})), oid(mib2_oid({1, 3, 6, 1, 2, 1, 25, 2, 1, 9})),
                            oid({0, 25, 2, 1, 4}), octets(".1.3.6.1.2.1.25.2.1.4"), integer(4)}) {
    EXPECT_THAT(file_system_names(typed(type, "data")), ElementsAre("data")) << format_oid(type.oid);
  }
  for (const Value& type : {oid({0, 0}), oid(mib2_oid({25, 3, 9, 23})), oid(mib2_oid({25, 2, 1})), Value{}}) {
    EXPECT_THAT(file_system_names(typed(type, "/data")), ElementsAre("/data")) << format_oid(type.oid);
    EXPECT_THAT(file_system_names(typed(type, "System Memory")), ElementsAre());
    EXPECT_EQ(Polled(Resource::memory).values<reports::Memory>(typed(type, "System Memory")).total,
              kibibytes(9));
  }
}

TEST(StorageDeviceSource, TurnsToOtherRowsOnlyIfThereIsNoFixedDisk) {
  const Cells others = area(1, 8, "ramdisk", 1024, 9, 1) + area(2, 1, "/cfg", 1024, 9, 1) +
                       area(3, 1, "Memory buffers", 1024, 9, 1) + area(4, 10, "/nfs", 1024, 9, 1);
  const Cells old_snmpd{{"ucd.9.1.2.1", octets("/old")},
                        {"ucd.9.1.6.1", integer(70)},
                        {"ucd.9.1.7.1", integer(20)},
                        {"ucd.9.1.2.2", octets("/huge")},
                        {"ucd.9.1.6.2", integer(INT32_MAX)}};
  EXPECT_THAT(file_system_names(others + old_snmpd + area(5, 4, "/", 1024, 9, 1)), ElementsAre("/"));
  EXPECT_THAT(file_system_names(others), ElementsAre("ramdisk", "/cfg"));
  EXPECT_THAT(file_system_names(old_snmpd), ElementsAre("/old"));
}

TEST(StorageDeviceSource, ReadsHugeVolumesAndDriveLetters) {
  const Cells cells = area(1, 4, "E:\\ Label:Work  Serial Number 77aa", 4096, -2, 10) +
                      area(2, 7, "F:\\", 2048, 9, 9) + area(3, 4, "/wrapped", 512, 100, 900) +
                      area(4, 4, "/proc", 4096, 0, 0) + area(5, 4, "/my data", 1024, 5, 1) +
                      area(6, 4, "/wrapped", 512, 8, 8) +
                      Cells{{"ucd.9.1.2.1", octets("/my data")},
                            {"ucd.9.1.11.1", integer(5)},
                            {"ucd.9.1.12.1", integer(8)},
                            {"ucd.9.1.13.1", integer(3)},
                            {"ucd.9.1.14.1", integer(0)}};
  const auto found = Polled(Resource::storage).values<reports::Storage>(cells).file_systems;
  ASSERT_EQ(found.size(), 4U);
  EXPECT_EQ(found[0].name, "E:\\");
  EXPECT_EQ(found[0].total, Bytes{((1LL << 32) - 2) * 4096});
  EXPECT_EQ(found[0].available, Bytes{((1LL << 32) - 12) * 4096});
  EXPECT_FALSE(found[1].available || found[1].used);
  EXPECT_EQ(found[2].total, kibibytes((8LL << 32) + 5));
  EXPECT_EQ(found[2].available, kibibytes(3));
  EXPECT_EQ(found[3].name, "/wrapped#6");
}

Cells port(int index, std::string name, const Value& received, int speed = 0) {
  const std::string row = "." + std::to_string(index);
  return {{"2.2.1.2" + row, octets(std::move(name))},
          {"2.2.1.5" + row, integer(speed)},
          {(received.type == Type::counter64 ? "31.1.1.1.6" : "2.2.1.10") + row, received}};
}

Cells uptimes(std::uint64_t host, std::uint64_t agent) {
  return {{"25.1.1.0", ticks(host)}, {"1.3.0", ticks(agent)}};
}

TEST(NetworkDeviceSource, GivesARateOnlyIfItIsRight) {
  const std::uint64_t top = 1ULL << 32;
  const Cells up = uptimes(900'000, 800'000);
  const Cells later = uptimes(901'000, 801'000);
  const Cells low = port(2, "eth0", counter32(1000));
  const Cells high = port(2, "eth0", counter32(6000));
  const std::vector<std::tuple<const char*, Cells, Cells, std::optional<double>>> cases{
      {"plain", up + low, later + high, 500},
      {"32-bit wrap", up + port(2, "eth0", counter32(top - 1000)), later + port(2, "eth0", counter32(4000)),
       500},
      {"64-bit wrap", up + port(2, "eth0", counter64(-1000)), later + port(2, "eth0", counter64(4000)), 500},
      {"snmpd restarts", up + low, uptimes(901'000, 100) + high, 500},
      {"uptime wraps", uptimes(top - 500, top - 500) + low, uptimes(500, 500) + high, 500},
      {"reboot", up + port(2, "eth0", counter32(top - 1000)), uptimes(100, 50) + high, std::nullopt},
      {"renumbered", up + low, later + port(3, "eth0", counter32(6000)), std::nullopt},
      {"index reused", up + low, later + port(2, "eth1", counter32(6000)), std::nullopt},
      {"another width", up + low, later + port(2, "eth0", counter64(5 * top)), std::nullopt}};
  for (const auto& [title, first, second, expected] : cases) {
    const Polled device(Resource::network);
    device.read(first, 0);
    const auto rate = device.values<reports::Network>(second, 10).interfaces.at(0).receive_rate;
    EXPECT_EQ(rate ? std::optional(rate->count) : std::nullopt, expected) << title;
  }
}

TEST(NetworkDeviceSource, ShowsNoZerosOrSpikesFromSnmpdsCache) {
  const Polled device(Resource::network);
  for (int second = 0; second < 60; ++second) {
    const Cells cached = port(1, "eth0", counter64(1000 * (second - second % 3)));
    const auto rate = device.values<reports::Network>(cached, second).interfaces.at(0).receive_rate;
    EXPECT_EQ(rate, second < 9 ? std::nullopt : reports::Throughput(BytesPerSecond{1000})) << second;
  }
}

TEST(NetworkDeviceSource, ReadsNamesAndSpeeds) {
  const Polled device(Resource::network);
  const std::string windows("Carte r\xe9seau\0", 13);
  const auto found = device
                         .values<reports::Network>(
                             port(1, windows, counter32(0), 1'000'000'000) + port(2, windows, counter32(0)) +
                             port(3, "", counter64(0), -1) + Cells{{"31.1.1.1.15.3", integer(40'000)}})
                         .interfaces;
  ASSERT_EQ(found.size(), 3U);
  EXPECT_THAT((std::array{found[0].name, found[1].name, found[2].name}),
              ElementsAre("Carte réseau", "Carte réseau#2", "#3"));
  EXPECT_EQ(found[1].speed, std::nullopt);
  EXPECT_EQ(found[2].speed, BytesPerSecond{5e9});
  EXPECT_LT(device.source->longest_wait(), Seconds{34}) << "32 bits wrap in 34 s at 1 Gbit/s";
}

TEST(NetworkDeviceSource, CountsStackedInterfacesInNoTotalUnlessThereAreNoOthers) {
  const auto counted_in = [](const Cells& cells) {
    std::vector<std::string> names;
    const auto network = Polled(Resource::network).values<reports::Network>(cells);
    for (const reports::Interface& interface : network.interfaces) {
      if (interface.in_total) names.push_back(interface.name);
    }
    return names;
  };
  const Cells channel = port(1, "Po1", counter32(0)) + Cells{{"2.2.1.3.1", integer(161)}};
  EXPECT_THAT(counted_in(channel + port(2, "eth0", counter32(0)) + port(3, "eth0.7", counter32(0)) +
                         port(4, "br-lan", counter32(0))),
              ElementsAre("eth0"));
  EXPECT_THAT(counted_in(channel), ElementsAre("Po1"));
}

TEST(SystemDeviceSource, ReadsTheTrueUptime) {
  const Cells windows{{"1.2.0", {.type = Type::oid, .oid = {1, 3, 6, 1, 4, 1, 311, 1, 1, 3, 1, 2}}}};
  const auto uptime_of = [](const Cells& cells) {
    return Polled(Resource::system).values<reports::System>(cells).uptime;
  };
  EXPECT_EQ(uptime_of(uptimes(90'000, 500)), Seconds{900});
  EXPECT_EQ(uptime_of(uptimes(0, 500)), Seconds{5});
  EXPECT_EQ(uptime_of(windows + uptimes(90'000, 500)), Seconds{5});

  const auto with_engine_time = [](std::uint32_t seconds) {
    Answers answers;
    answers.add({mib2_oid({1, 3, 0}), ticks(50'000'000ULL * 100)});
    answers.add({{1, 3, 6, 1, 6, 3, 10, 2, 1, 3, 0}, {Type::integer, seconds}});
    return std::get<reports::System>(make_device_source(Resource::system)->read(answers, {}).values)
        .uptime->count();
  };
  EXPECT_NEAR(with_engine_time(49'999'990), 50'000'000, 0.01);
  EXPECT_NEAR(with_engine_time(60), 50'000'000 - 0x1p32 / 100, 0.01);
}

TEST(SoftwareDeviceSource, SplitsEachSystemsNames) {
  using Names = std::vector<std::string>;
  const std::vector<std::pair<Names, Names>> cases{
      {{"g++_4:12.1-3_amd64", "lib2-3_1.0_all"}, {"g++|4:12.1-3|dpkg", "lib2-3|1.0|dpkg"}},
      {{"jdk-1.8-devel-1.8.0-2.el8_1.x86_64", "mod_x-2-1.el8"},
       {"jdk-1.8-devel|1.8.0-2.el8_1.x86_64|rpm", "mod_x|2-1.el8|rpm"}},
      {{"font-75dpi-1.0", "vim-9.0_2", "zsh"}, {"font-75dpi|1.0|snmp", "vim|9.0_2|snmp", "zsh||snmp"}},
      {{"Paint 4.2", "Paint 4.2", "Pack 3", "\x93Z\x94"},
       {"Pack 3||snmp", "Paint|4.2|snmp", "Paint|4.2|snmp", "“Z”||snmp"}}};
  for (const auto& [names, expected] : cases) {
    Cells cells{{"1.1.0", octets("Linux box 6.1.0-9 #1 SMP today aarch64")}};
    for (const std::string& name : names)
      cells.emplace_back("25.6.3.1.2." + std::to_string(cells.size()), octets(name));
    const Polled device(Resource::software);
    const auto software = device.values<reports::Software>(cells);
    Names found;
    for (const reports::Package& p : *software.packages)
      found.push_back(p.name + "|" + p.version + "|" + p.origin);
    EXPECT_EQ(found, expected);
    EXPECT_EQ(software.architecture, "aarch64");
    EXPECT_EQ(device.values<reports::Software>(cells).packages, software.packages)
        << "an unchanged list is shared";
  }
}

}  // namespace
}  // namespace blomers::snmp
