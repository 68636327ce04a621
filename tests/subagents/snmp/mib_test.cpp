#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "subagents/agentx/notification.hpp"
#include "subagents/agentx/responder.hpp"
#include "subagents/smi/conventions.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::snmp {
namespace {

using Phase = AgentxMessage::Kind;
using reports::Resource;

/// An object as the MIB file declares it.
struct Declared {
  std::string name, access, type;
};

test::Outcome run_on_mib(std::vector<std::string> command) {
  const std::string base = test::source_path("build/base-mibs");
  if (!std::filesystem::exists(base)) throw Error("run scripts/test once, which fetches " + base);
  command.insert(command.end(), {"-c", "/dev/null", test::source_path("mibs/BLOMERS-MIB.txt")});
  return test::run(command, {{"SMIPATH=" + base}});
}

/// By OID. Tables, entries, indexes and the scheduler's objects are left out.
std::map<std::string, Declared> declared_objects() {
  std::map<std::string, std::string> oids;
  const std::string identifiers = run_on_mib({"smidump", "-f", "identifiers"}).output;
  for (const std::string_view line : split(identifiers, "\n")) {
    if (const auto words = split(line); words.size() == 4) oids[std::string(words[1])] = words[3];
  }
  const std::string text = read_file(test::source_path("mibs/BLOMERS-MIB.txt"), mebibytes(1));
  const auto word_after = [&](std::string_view keyword, std::size_t from) {
    return std::string(split(std::string_view(text).substr(text.find(keyword, from), 80))[1]);
  };
  std::map<std::string, Declared> objects;
  for (const auto& [name, oid] : oids) {
    if (name.starts_with("blomersAlert") || oid.starts_with(format_oid(blomers_oid({6})) + '.')) continue;
    const std::size_t at = text.find(name + " OBJECT-TYPE");
    if (at == std::string::npos || word_after("MAX-ACCESS", at) == "not-accessible") continue;
    const std::string syntax = word_after("SYNTAX", at);
    const std::size_t convention = text.find(syntax + " ::= TEXTUAL");
    const std::string type = convention == std::string::npos ? syntax : word_after("SYNTAX", convention);
    objects[oid] = {name, word_after("MAX-ACCESS", at), type};
  }
  return objects;
}

Type wire_type(const std::string& syntax) {
  const std::map<std::string, Type> types{{"INTEGER", Type::integer},    {"Integer32", Type::integer},
                                          {"TruthValue", Type::integer}, {"Gauge32", Type::gauge},
                                          {"Unsigned32", Type::gauge},   {"Counter64", Type::counter64},
                                          {"OCTET", Type::octets},       {"DateAndTime", Type::octets}};
  return types.at(syntax);
}

class ServedMib : public testing::Test, public subagents::Control {
 protected:
  /// Every value is there, and no two of an item are equal.
  ServedMib() {
    using namespace reports;
    const auto rate = [](double bytes) { return BytesPerSecond{bytes}; };
    put(Resource::cpu,
        Cpu{4, 2.5, .1, .2, .3, .4, .5, 1, 5, 15, {.6, .7}, "Fast", 3e9, {{5, .8, 2e9}, {0, .9, 1e9}}});
    put(Resource::memory,
        Memory{gibibytes(64), gibibytes(16), Bytes{1}, Bytes{2}, Bytes{3}, Bytes{4}, {.1, .2}});
    put(Resource::network, Network{{{"eth0", Status::ok, 9, LinkState::down, false, rate(10), rate(11),
                                     rate(12), 13, 14, 15, 16, 17, 18, 19, 20, 21, 22},
                                    {"lo"}}});
    put(Resource::storage, Storage{{{"/", Status::ok, "sda1", "xfs", true, false, gibibytes(20'000),
                                     Bytes{30}, Bytes{10}, 7, 6}},
                                   {{"sda", Status::ok, rate(2), rate(3), 4, 5, .6}},
                                   {.1, .2}});
    const std::vector<Package> packages{{"gcc", "12", "dpkg"}, {"gcc", "13", "path"}};
    put(Resource::software,
        Software{"Debian", "6.1", "x86_64", std::make_shared<const std::vector<Package>>(packages)});
    put(Resource::gpu, Gpus{"550",
                            {{"nvidia0", Status::ok, "none", "nvidia", "A100", "GPU-1", "0", false, .4,
                              gibibytes(80), Bytes{5}, 61.5, 250, 9, 1, 2}}});
  }

  void put(Resource resource, reports::Values values, reports::Status status = reports::Status::ok) {
    latest.put(resource, std::make_shared<reports::Report>(
                             reports::Report{{std::move(values), status, "remark"}, resource}));
  }

  reports::PerResource<subagents::SubagentSettings> subagent_settings() const override { return settings; }
  void change(const reports::PerResource<subagents::SubagentSettings>& changed) override {
    if (disk_full) throw Error("the disk is full");
    settings = changed;
  }

  std::vector<Varbind> ask(Phase kind, const SearchRange& range, int repetitions = 0) {
    return responder.respond({.kind = kind, .ranges = {range}, .repetitions = repetitions})->varbinds;
  }

  std::vector<Varbind> walk(const Oid& root) {
    std::vector<Varbind> found;
    for (Varbind at = ask(Phase::get_next, {root})[0]; at.value.exists() && is_within(at.name, root);
         at = ask(Phase::get_next, {at.name})[0]) {
      found.push_back(at);
    }
    return found;
  }

  ErrorStatus phase(Phase kind, std::vector<Varbind> varbinds = {}) {
    return responder.respond({.kind = kind, .varbinds = std::move(varbinds)})
        .value_or(AgentxMessage{})
        .status;
  }

  reports::LatestReports latest;
  reports::PerResource<subagents::SubagentSettings> settings;
  bool disk_full = false;
  ServedNode node{"n1",
                  {Resource::cpu, Resource::memory, Resource::network, Resource::storage, Resource::software,
                   Resource::gpu},
                  latest,
                  *this};
  Responder responder{node};
};

TEST(MibFile, PassesSmilint) {
  const test::Outcome lint = run_on_mib({"smilint", "-s", "-l", "6"});
  EXPECT_EQ(lint.status, 0);
  EXPECT_EQ(lint.output + lint.errors, "");
}

TEST_F(ServedMib, HasTheObjectsTypesAndAccessOfTheFile) {
  std::vector<Varbind> served = walk(blomers_oid({}));
  const std::vector<Varbind> notification = notification_of({.kind = reports::EventKind::exceeded});
  served.insert(served.end(), notification.begin() + 1, notification.end());
  const std::map<std::string, Declared> declared = declared_objects();
  std::map<std::string, std::string> values;
  for (const Varbind& varbind : served) {
    const auto object = declared.find(format_oid({varbind.name.begin(), varbind.name.end() - 1}));
    ASSERT_NE(object, declared.end()) << format_oid(varbind.name);
    const auto& [name, access, type] = object->second;
    EXPECT_EQ(varbind.value.type, wire_type(type)) << name;
    EXPECT_EQ(phase(Phase::test_set, {varbind}),
              access == "read-write" ? ErrorStatus::none : ErrorStatus::not_writable)
        << name;
    values[name] +=
        (varbind.value.is_number() ? std::to_string(varbind.value.number) : varbind.value.text) + ";";
  }
  EXPECT_EQ(values.size(), declared.size());
  constexpr std::string_view expected =
      "CpuCount=4; CpuLimit=250; CpuUsed=1000; CpuSteal=5000; CpuLoad15=1500; CpuPressureFull=7000; "
      "CpuFrequency=3000; GpuUsed=4000; GpuMemoryAvailable=5; GpuTemperature=6150; GpuOtherProcesses=2; "
      "ProcessorNumber=0;5; MemoryTotal=68719476736; MemoryUsed=7500; MemoryLimit=2; MemorySwapFree=4; "
      "IfSystemIndex=9; "
      "IfSpeed=10; IfTransmitRate=12; IfDropRate=1400; IfTransmittedBytes=16; IfReceiveErrors=19; "
      "IfTransmitDrops=22; FsType=xfs; "
      "FsTotal=21474836480000; FsAvailable=30; FsUsedShare=2500; FsInodesAvailable=6; DiskWriteRate=3; "
      "DiskBusy=6000; "
      "SoftwareKernel=6.1; SoftwarePackageCount=2; PackageVersion=12;13;";
  for (const std::string_view pair : split(expected)) {
    EXPECT_EQ(values["blomers" + std::string(split(pair, "=")[0])], split(pair, "=")[1]) << pair;
  }
}

TEST_F(ServedMib, GivesOneOrderToGetGetNextAndGetBulk) {
  const std::vector<Varbind> all = walk(blomers_oid({}));
  std::vector<Varbind> bulk = ask(Phase::get_bulk, {blomers_oid({})}, 500);
  EXPECT_EQ(bulk.back().value.type, Type::end_of_view);
  bulk.pop_back();
  EXPECT_EQ(bulk, all);
  for (const Varbind& varbind : all) {
    EXPECT_EQ(ask(Phase::get, {varbind.name})[0], varbind);
    EXPECT_EQ(ask(Phase::get_next, {varbind.name, true})[0], varbind);
    // From every start around it, instance or not.
    for (Oid prefix = varbind.name; !prefix.empty(); prefix.pop_back()) {
      for (const Oid& start : {prefix, below(prefix, {0}), below(prefix, {0xffff'ffff})}) {
        const auto expected = std::ranges::upper_bound(all, start, {}, &Varbind::name);
        ASSERT_EQ(ask(Phase::get_next, {start})[0].name, expected == all.end() ? start : expected->name);
      }
    }
  }
  EXPECT_EQ(ask(Phase::get_next, {all[0].name, false, all[1].name})[0].value.type, Type::end_of_view);
}

TEST_F(ServedMib, LeavesOutWhatWasNotMeasured) {
  put(Resource::cpu, reports::Cpu{.count = 2});
  put(Resource::memory, reports::Memory{gibibytes(1)}, reports::Status::stale);
  EXPECT_EQ(walk(subtree_of(Resource::cpu)).size(), 1U);
  EXPECT_THAT(walk(subtree_of(Resource::memory)), testing::IsEmpty());
  EXPECT_EQ(ask(Phase::get, {blomers_oid({1, 1, 1, 3, 0})})[0].value.type, Type::no_such_instance);
  EXPECT_EQ(ask(Phase::get, {blomers_oid({1, 1, 1, 99, 0})})[0].value.type, Type::no_such_object);
}

TEST_F(ServedMib, KeepsAnItemsIndex) {
  const Oid eth0 = blomers_oid({1, 3, 2, 1, 2, 1739691813});
  EXPECT_EQ(ask(Phase::get, {eth0})[0].value.text, "eth0");
  put(Resource::network, reports::Network{{{"docker0"}, {.name = "eth0", .index = 77}}});
  EXPECT_EQ(ask(Phase::get, {eth0})[0].value.text, "eth0");
}

TEST_F(ServedMib, RefusesBadSettings) {
  const auto gauge = [](std::uint64_t number) { return Value{Type::gauge, number}; };
  const std::vector<std::tuple<std::uint32_t, std::uint32_t, Value, ErrorStatus>> cases{
      {10, 1, as_integer(3), ErrorStatus::wrong_value},
      {11, 1, gauge(99), ErrorStatus::wrong_value},
      {11, 1, gauge(86'400'001), ErrorStatus::wrong_value},
      {11, 1, as_text("1s"), ErrorStatus::wrong_type},
      {11, 6, gauge(1000), ErrorStatus::no_creation},
      {12, 1, as_text("9s 5s"), ErrorStatus::wrong_value},
      {12, 1, as_text("5 9"), ErrorStatus::wrong_value},
      {12, 1, as_text(" "), ErrorStatus::wrong_value},
      {13, 1, gauge(0), ErrorStatus::wrong_value},
      {14, 1, gauge(10'001), ErrorStatus::wrong_value},
      {14, 5, gauge(5000), ErrorStatus::wrong_value}};
  for (const auto& [column, row, value, status] : cases) {
    EXPECT_EQ(phase(Phase::test_set, {{blomers_oid({2, 1, column, row}), value}}), status) << column;
  }
}

TEST_F(ServedMib, SetsAllOrNothing) {
  const auto before = settings.values;
  const auto test_both = [&] {
    phase(Phase::cleanup_set);
    phase(Phase::test_set, {{blomers_oid({2, 1, 12, 1}), as_text("500ms, 2m")}});
    phase(Phase::test_set, {{blomers_oid({2, 1, 14, 2}), as_share(0.9)}});
  };
  test_both();
  disk_full = true;
  EXPECT_EQ(phase(Phase::commit_set), ErrorStatus::commit_failed);
  disk_full = false;
  phase(Phase::commit_set);
  EXPECT_EQ(settings.values, before);

  test_both();
  EXPECT_EQ(phase(Phase::commit_set), ErrorStatus::none);
  EXPECT_THAT(settings[Resource::cpu].polling.steps, testing::ElementsAre(Seconds{0.5}, Seconds{120}));
  EXPECT_EQ(settings[Resource::memory].threshold, 0.9);
  phase(Phase::commit_set);
  EXPECT_EQ(phase(Phase::undo_set), ErrorStatus::none);
  EXPECT_EQ(settings.values, before);
}

TEST(AgentxCodec, WaitsForAWholeMessageAndRefusesOtherProtocols) {
  const std::vector<Varbind> varbinds{{{1, 3, 9}, as_counter(1ULL << 40)},
                                      {{1, 3, 0xffff'ffff}, as_integer(-5)}};
  const std::string whole = encode_agentx({.kind = Phase::test_set, .packet = 8, .varbinds = varbinds});
  std::string stream = whole.substr(0, 30);
  EXPECT_FALSE(decode_agentx(stream));
  stream += whole.substr(30) + "HTTP/1.1 400 Bad Request\r\n";
  EXPECT_EQ(decode_agentx(stream)->varbinds, varbinds);
  EXPECT_THROW(decode_agentx(stream), Error);
}

}  // namespace
}  // namespace blomers::snmp
