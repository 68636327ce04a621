#include "subagents/devices/profiles/rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

namespace blomers::snmp {
namespace {

using Amount = std::optional<double>;

/// A text's first number that follows `after`, as in "5 Secs ( 31.1%)".
Amount amount_in(const Value& value, std::string_view after) {
  if (value.is_number()) return static_cast<double>(value.number);
  const std::string_view text = value.text;
  const std::size_t mark = text.find(after);
  if (mark == std::string_view::npos) return std::nullopt;
  const std::size_t digits = text.find_first_of("0123456789", mark + after.size());
  if (digits == std::string_view::npos || (digits > 0 && text[digits - 1] == '-')) return std::nullopt;
  double number = 0;
  const auto read =
      std::from_chars(text.data() + digits, text.data() + text.size(), number, std::chars_format::fixed);
  return read.ec == std::errc{} ? Amount(number) : std::nullopt;
}

/// The cells of one rule. A row is known by its index: what follows an object's OID in a value's name.
class RuleTable {
 public:
  RuleTable(const ChosenRule& chosen, const Answers& answers) : chosen_(chosen), answers_(answers) {}

  std::set<Oid> indexes() const {
    std::set<Oid> found;
    for (const Quantity quantity :
         {Quantity::used_percent, Quantity::free_percent, Quantity::used, Quantity::free}) {
      for (const Oid& object : chosen_.objects(quantity)) {
        for (const Oid& name : answers_.names_within(object))
          found.emplace(name.begin() + std::ssize(object), name.end());
      }
    }
    if (found.size() > 1) found.erase(Oid{});
    const Oid& end = chosen_.rule->index_ends;
    std::erase_if(found, [&](const Oid& index) {
      return index.size() < end.size() || !std::equal(end.rbegin(), end.rend(), index.rbegin());
    });
    return found;
  }

  bool has(Quantity quantity) const { return chosen_.rule->objects.contains(quantity); }

  /// The numbers of those of its objects that have one in this row.
  std::vector<double> amounts(Quantity quantity, const Oid& index) const {
    std::vector<double> found;
    for (const Oid& name : cells(quantity, index)) {
      if (const Amount number = amount_in(answers_.value(name), chosen_.rule->after))
        found.push_back(*number);
    }
    return found;
  }

  Amount amount(Quantity quantity, const Oid& index) const {
    const std::vector<double> found = amounts(quantity, index);
    return found.empty() ? std::nullopt : Amount(found.front());
  }

  /// A percentage above 100 is how devices say that they do not know.
  Amount share(Quantity quantity, const Oid& index) const {
    for (const double percent : amounts(quantity, index)) {
      if (percent * chosen_.rule->scale <= 100) return percent * chosen_.rule->scale / 100;
    }
    return std::nullopt;
  }

  std::string name(const Oid& index) const {
    for (const Oid& cell : cells(Quantity::name, index)) {
      if (std::string text = answers_.text(cell); !text.empty()) return text;
    }
    return chosen_.rule->label;
  }

 private:
  /// A single value counts for every row.
  std::vector<Oid> cells(Quantity quantity, const Oid& index) const {
    std::vector<Oid> names = chosen_.objects(quantity);
    for (Oid& name : names) {
      if (!answers_.value(name).exists()) name.insert(name.end(), index.begin(), index.end());
    }
    return names;
  }

  const ChosenRule& chosen_;
  const Answers& answers_;
};

std::optional<ProfileRow> read_row(const RuleTable& table, const Oid& index, Bytes fixed_unit) {
  const auto amount = [&](Quantity quantity) { return table.amount(quantity, index); };
  const auto is_zero = [](double number) { return number == 0; };
  if (table.has(Quantity::only_if) && std::ranges::all_of(table.amounts(Quantity::only_if, index), is_zero))
    return std::nullopt;

  Amount share = table.share(Quantity::used_percent, index);
  if (const Amount free_share = table.share(Quantity::free_percent, index); !share && free_share)
    share = 1 - *free_share;
  const Amount used = amount(Quantity::used);
  Amount free = amount(Quantity::free);
  double total = amount(Quantity::total).value_or(used && free ? *used + *free : 0);
  if (share) {
    free = total * (1 - *share);
  } else {
    if (used) free = total - *used;
    if (total == 0 || !free || *free < 0 || *free > total) return std::nullopt;
    const double caches = amount(Quantity::buffers).value_or(0) + amount(Quantity::cached).value_or(0);
    if (*free + caches <= total) *free += caches;
    share = 1 - *free / total;
  }

  const double unit = static_cast<double>(fixed_unit.count) *
                      (table.has(Quantity::unit) ? amount(Quantity::unit).value_or(0) : 1);
  total *= unit;
  ProfileRow row{table.name(index), *share};
  if (total >= 1 && total <= 0x1p60) {
    row.total = Bytes{std::llround(total)};
    row.available = Bytes{std::llround(*free * unit)};
  }
  return row;
}

}  // namespace

std::vector<ProfileRow> read_rows(const ChosenRule& chosen, const Answers& answers) {
  const RuleTable table(chosen, answers);
  std::vector<ProfileRow> rows;
  for (const Oid& index : table.indexes()) {
    std::optional<ProfileRow> row = read_row(table, index, chosen.rule->unit);
    if (row && (row->total || chosen.rule->resource != reports::Resource::storage))
      rows.push_back(std::move(*row));
  }
  return rows;
}

}  // namespace blomers::snmp
