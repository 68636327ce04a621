// A profile is taken or refused with an InputError, and its rules make only possible rows of any numbers.
// The same text is also tried as a range of addresses.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "subagents/devices/address_range.hpp"
#include "subagents/devices/profiles/rows.hpp"

namespace {

using namespace blomers;
using namespace blomers::snmp;

/// The values are drawn from the profile's own `text`.
void check_rows(const ChosenRule& rule, std::string_view text) {
  Answers answers;
  std::size_t drawn = 0;
  for (const Oid& name : rule.query().instances) {
    const auto byte = static_cast<unsigned char>(text[drawn++ % text.size()]);
    answers.add({below(name, {1}), {Type::counter64, std::uint64_t{byte} << (byte % 64)}});
    answers.add({below(name, {2}), {Type::gauge, byte}});
    answers.add(
        {below(name, {3, 1}), {.type = Type::octets, .text = std::string(text.substr(byte % text.size()))}});
  }
  for (const ProfileRow& row : read_rows(rule, answers)) {
    const bool sizes_fit = !row.total || (row.available >= Bytes{} && row.available <= row.total);
    const bool possible = row.used >= 0 && row.used <= 1 && sizes_fit;
    if (!possible) std::abort();
  }
}

void try_as_profile(std::string_view text) {
  std::vector<Profile> own;
  try {
    own.push_back(parse_profile(text, "fuzz.toml"));
  } catch (const InputError&) {
    return;
  }
  if (own.front().object_ids.empty()) return;
  for (const reports::Resource resource : reports::standard_resources) {
    for (const ChosenRule& rule : choose_rules(own, own.front().object_ids.front(), resource))
      check_rows(rule, text);
  }
}

void try_as_range(std::string_view text) {
  try {
    const AddressRange range(text);
    if (range.size() > most_addresses || AddressRange(range.at(range.size() - 1)).size() != 1) std::abort();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try_as_profile(text);
  try_as_range(text);
  return 0;
}
