#include "subagents/devices/walk.hpp"

#include <gmock/gmock.h>

#include <functional>

#include "core/error.hpp"
#include "subagents/devices/device.hpp"
#include "tests/support/folder.hpp"

namespace blomers::snmp {
namespace {

using Quirk = std::function<void(const Request&, Response&)>;

constexpr std::uint32_t table_rows = 40;

/// A device with the instance 1.0, and the columns 2 and 4 of `table_rows` rows.
Response answer_correctly(const Request& request) {
  std::map<Oid, Value> objects{{{1, 0}, {Type::integer, 7}}};
  for (std::uint32_t row = 1; row <= table_rows; ++row)
    objects[{2, row}] = objects[{4, row}] = {Type::gauge, row};
  Response response;
  std::vector<Oid> names = request.names;
  for (int round = 0; round < std::max(request.repetitions, 1); ++round) {
    for (Oid& name : names) {
      const bool get = request.kind == Request::Kind::get;
      const auto found = get ? objects.find(name) : objects.upper_bound(name);
      if (found != objects.end()) name = found->first;
      const Value missing{get ? Type::no_such_object : Type::end_of_view};
      response.varbinds.push_back({name, found == objects.end() ? missing : found->second});
    }
  }
  return response;
}

Walk walk_with(const Quirk& quirk, RequestLimits limits = {}) {
  Walk walk({{{0, 0}, {1, 0}}, {{2}, {3}, {4}}}, limits);
  while (const std::optional<Request> request = walk.request()) {
    Response response = answer_correctly(*request);
    quirk(*request, response);
    walk.accept(response);
  }
  return walk;
}

Quirk on_bulk(const Response& instead) {
  return [instead](const Request& request, Response& response) {
    if (request.kind == Request::Kind::get_bulk) response = instead;
  };
}

Quirk past_size(std::size_t limit, const Response& instead) {
  return [=](const Request&, Response& response) {
    if (response.varbinds.size() > limit) response = instead;
  };
}

void answer_as_version_1(const Request& request, Response& response) {
  if (request.kind == Request::Kind::get_bulk) response = {Fault::no_answer};
  const auto missing =
      std::ranges::find_if(response.varbinds, [](const Varbind& v) { return !v.value.exists(); });
  if (missing == response.varbinds.end()) return;
  response = {Fault::none, ErrorStatus::no_such_name,
              static_cast<std::size_t>(missing - response.varbinds.begin() + 1)};
}

TEST(Walk, GetsEverythingDespiteEachQuirk) {
  const std::vector<std::tuple<const char*, Quirk, bool>> cases{
      {"none", [](auto&, auto&) {}, true},
      {"tooBig", past_size(5, {.status = ErrorStatus::too_big}), true},
      {"one value at a time", past_size(1, {.status = ErrorStatus::too_big}), true},
      {"large responses are lost", past_size(10, {Fault::no_answer}), true},
      {"responses are cut short", [](auto&, Response& r) { r.varbinds.resize(1); }, true},
      {"GETBULK is ignored", on_bulk({Fault::no_answer}), false},
      {"GETBULK fails", on_bulk({.status = ErrorStatus::general}), false},
      {"GETBULK gives nothing", on_bulk({}), false},
      {"GETBULK does not increase", on_bulk({.varbinds = {{{2}, {Type::gauge}}}}), false},
      {"version 1", answer_as_version_1, false}};
  for (const auto& [title, quirk, bulk] : cases) {
    const Walk walk = walk_with(quirk);
    EXPECT_EQ(walk.answers().size(), 1 + 2 * table_rows) << title;
    EXPECT_EQ(walk.answers().number({4, table_rows}), table_rows) << title;
    EXPECT_EQ(walk.limits().bulk, bulk) << title;
    EXPECT_TRUE(walk.fault() == Fault::none && walk.error().empty()) << title;
  }
}

TEST(Walk, EndsAColumnThatLoops) {
  const Walk walk = walk_with([](const Request&, Response& response) {
    for (Varbind& varbind : response.varbinds) {
      if (varbind.name == Oid{2, 6}) varbind.name = {2, 2};
    }
  });
  EXPECT_EQ(walk.answers().rows({2}).size(), 5U);
  EXPECT_EQ(walk.answers().rows({4}).size(), table_rows);
}

TEST(Walk, RefusesATableWithNoEnd) {
  Walk walk({{}, {{2}}}, {});
  for (std::uint32_t row = 1; walk.request(); ++row) walk.accept({.varbinds = {{{2, row}, {Type::gauge}}}});
  EXPECT_THAT(walk.error(), testing::HasSubstr("more than 20000 rows"));
}

TEST(Walk, FailsOnAPartialTable) {
  const auto at_row_9 = [](const Response& instead) {
    return walk_with(
        [&](const Request& request, Response& response) {
          if (request.names[0] == Oid{2, 9}) response = instead;
        },
        {.bulk = false});
  };
  EXPECT_THAT(at_row_9({Fault::none, ErrorStatus::general, 1}).error(), testing::HasSubstr("after 2.9"));
  EXPECT_EQ(at_row_9({Fault::no_answer}).fault(), Fault::no_answer);
}

TEST(Device, TakesASecretFromAFileAsPeopleSaveIt) {
  const test::ScratchFolder folder;
  for (const char* content :
       {"hush hush", "hush hush\n", "\xef\xbb\xbfhush hush\r\n", "\nhush hush \nmore\n"}) {
    EXPECT_EQ((Secret{.file = folder.write("secret", content)}.reveal()), "hush hush");
  }
  EXPECT_THROW(Secret{.file = folder.write("secret", "\n")}.reveal(), InputError);
}

TEST(Device, IsRefusedWithItsCauseAndWithoutItsSecret) {
  const Secret secret{"hush-hush"};
  const std::vector<std::pair<Device, const char*>> cases{
      {{.address = "a:0", .community = secret}, "HOST:PORT"},
      {{.address = "/run/a", .community = secret}, "HOST:PORT"},
      {{.address = "a"}, "need a community"},
      {{.address = "a", .community = {.file = "/nonexistent/secret"}}, "/nonexistent/secret"},
      {{.address = "a", .community = secret, .user = "u"}, "need SNMP version 3"},
      {{.address = "a", .version = Version::v3}, "needs a user"},
      {{.address = "a", .version = Version::v3, .user = "u", .auth_password = {"hush"}}, "at least 8"},
      {{.address = "a", .version = Version::v3, .user = "u", .auth_protocol = secret.text}, "SHA-256"},
      {{.address = "a", .version = Version::v3, .user = "u", .privacy_password = secret},
       "needs auth_password"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { validate(refused.first); },
                testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(refused.second),
                                                                  testing::Not(testing::HasSubstr("hush")))));
  }
}

}  // namespace
}  // namespace blomers::snmp
