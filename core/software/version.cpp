#include "core/software/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

using Order = std::weak_ordering;

constexpr std::array<std::string_view, 3> rules_names{"generic", "dpkg", "rpm"};
constexpr std::size_t longest_range = 256;

constexpr bool is_version_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_version_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Removes and gives the characters at the start of `text` that `belong`.
template <class Predicate>
std::string_view take_run(std::string_view& text, Predicate belongs) {
  const std::string_view run(text.begin(), std::find_if_not(text.begin(), text.end(), belongs));
  text.remove_prefix(run.size());
  return run;
}

/// By value, however many digits they have.
Order compare_numerals(std::string_view a, std::string_view b) {
  for (std::string_view* numeral : {&a, &b}) take_run(*numeral, [](char c) { return c == '0'; });
  return a.size() != b.size() ? a.size() <=> b.size() : a <=> b;
}

/// Where the first character sorts: a tilde, then a digit or the end, then letters, then the rest.
int dpkg_weight(std::string_view text) {
  if (text.empty() || is_version_digit(text[0])) return 0;
  if (text[0] == '~') return -1;
  return static_cast<unsigned char>(text[0]) + (is_version_letter(text[0]) ? 0 : 256);
}

Order compare_as_dpkg(std::string_view a, std::string_view b) {
  while (!a.empty() || !b.empty()) {
    if (dpkg_weight(a) != dpkg_weight(b)) return dpkg_weight(a) <=> dpkg_weight(b);
    if (dpkg_weight(a) != 0) {
      a.remove_prefix(1);
      b.remove_prefix(1);
      continue;
    }
    const Order order = compare_numerals(take_run(a, is_version_digit), take_run(b, is_version_digit));
    if (std::is_neq(order)) return order;
  }
  return Order::equivalent;
}

/// A piece of a version. Pieces of different kinds order by kind.
struct VersionPiece {
  enum Kind { tilde, prerelease, end, caret, word, number };
  Kind kind = end;
  std::string_view text;

  friend Order operator<=>(const VersionPiece& a, const VersionPiece& b) {
    if (a.kind != b.kind) return a.kind <=> b.kind;
    return a.kind == number ? compare_numerals(a.text, b.text) : Order(a.text <=> b.text);
  }
};

VersionPiece take_piece(std::string_view& text) {
  take_run(text,
           [](char c) { return !is_version_digit(c) && !is_version_letter(c) && c != '~' && c != '^'; });
  if (text.empty()) return {};
  if (is_version_digit(text[0])) return {VersionPiece::number, take_run(text, is_version_digit)};
  if (is_version_letter(text[0])) return {VersionPiece::word, take_run(text, is_version_letter)};
  const VersionPiece mark{text[0] == '~' ? VersionPiece::tilde : VersionPiece::caret};
  text.remove_prefix(1);
  return mark;
}

Order compare_as_rpm(std::string_view a, std::string_view b) {
  while (!a.empty() || !b.empty()) {
    if (const Order order = take_piece(a) <=> take_piece(b); std::is_neq(order)) return order;
  }
  return Order::equivalent;
}

/// "1.0b2" is a beta, but "1.1.1b" is a patch level.
bool marks_prerelease(std::string_view word, std::string_view rest) {
  constexpr std::array<std::string_view, 7> marks{"alpha", "beta", "dev", "pre", "preview", "rc", "snapshot"};
  if (word == "a" || word == "b") return !rest.empty() && is_version_digit(rest[0]);
  return std::ranges::find(marks, word) != marks.end();
}

/// The pieces of a lower-case version, without the zeros that end a run of numbers.
std::vector<VersionPiece> generic_pieces(std::string_view text) {
  std::vector<VersionPiece> pieces;
  while (pieces.empty() || pieces.back().kind != VersionPiece::end) {
    VersionPiece piece = take_piece(text);
    if (piece.kind == VersionPiece::word && marks_prerelease(piece.text, text)) {
      piece.kind = VersionPiece::prerelease;
      if (piece.text == "dev" || piece.text == "snapshot") piece.text = {};  // before any alpha
    }
    while (piece.kind != VersionPiece::number && !pieces.empty() &&
           std::is_eq(pieces.back() <=> VersionPiece{VersionPiece::number, "0"})) {
      pieces.pop_back();
    }
    pieces.push_back(piece);
  }
  return pieces;
}

Order compare_fragments(std::string_view a, std::string_view b, VersionRules rules) {
  if (rules == VersionRules::dpkg) return compare_as_dpkg(a, b);
  if (rules == VersionRules::rpm) return compare_as_rpm(a, b);
  return generic_pieces(to_lower(a)) <=> generic_pieces(to_lower(b));
}

std::string_view without_leading_v(std::string_view text) {
  const bool has_v = text.size() > 1 && (text[0] == 'v' || text[0] == 'V') && is_version_digit(text[1]);
  return text.substr(has_v ? 1 : 0);
}

struct VersionParts {
  std::string_view epoch;
  std::string_view upstream;
  std::string_view revision;
};

VersionParts version_parts(std::string_view text, VersionRules rules) {
  VersionParts parts{.upstream = text};
  if (const std::string_view digits = take_run(text, is_version_digit); text.starts_with(':')) {
    parts = {.epoch = digits, .upstream = text.substr(1)};
  }
  if (const std::size_t dash = parts.upstream.rfind('-'); dash != std::string_view::npos) {
    const std::string_view tail = parts.upstream.substr(dash + 1);
    // Outside a package system, the dash of "1.0-rc1" starts no revision.
    if (rules != VersionRules::generic || (!tail.empty() && is_version_digit(tail[0]))) {
      parts.revision = tail;
      parts.upstream = parts.upstream.substr(0, dash);
    }
  }
  if (rules == VersionRules::generic) parts.upstream = without_leading_v(parts.upstream);
  return parts;
}

/// `upstream` without the packager's marks that `bound` does not state. "2.0+really1.9" is 1.9.
std::string_view as_released(std::string_view upstream, std::string_view bound) {
  constexpr std::string_view rollback = "really";
  const auto find_unstated = [&](std::string_view mark) {
    return bound.find(mark) == std::string_view::npos ? upstream.find(mark) : std::string_view::npos;
  };
  if (const std::size_t at = find_unstated(rollback); at != std::string_view::npos) {
    upstream.remove_prefix(at + rollback.size());
    take_run(upstream, [](char c) { return !is_version_digit(c); });
  }
  for (const std::string_view mark : {"+", ".dfsg", "~dfsg", "-dfsg", "~ds", "~repack"}) {
    upstream = upstream.substr(0, find_unstated(mark));
  }
  return upstream;
}

/// The length of the dotted numbers that `text` starts with.
std::size_t dotted_length(std::string_view text) {
  std::string_view dotted = take_run(text, [](char c) { return is_version_digit(c) || c == '.'; });
  while (dotted.ends_with('.')) dotted.remove_suffix(1);
  return dotted.size();
}

/// `text` with as many leading numbers as `other` has: beside "3.4.0", "3.4~rc1" is "3.4.0~rc1".
std::string padded_like(std::string_view text, std::string_view other) {
  const auto dots = [](std::string_view v) { return std::ranges::count(v.substr(0, dotted_length(v)), '.'); };
  std::string padded(text.substr(0, dotted_length(text)));
  for (auto count = dots(text); !padded.empty() && count < dots(other); ++count) padded += ".0";
  return padded.append(text.substr(dotted_length(text)));
}

/// Whether `version` starts with all the pieces of `bound`.
bool continues(std::string_view version, std::string_view bound) {
  for (VersionPiece piece = take_piece(bound); piece.kind != VersionPiece::end; piece = take_piece(bound)) {
    if (std::is_neq(take_piece(version) <=> piece)) return false;
  }
  return true;
}

Order compare_with_bound(std::string_view version, std::string_view bound, bool series, VersionRules rules) {
  const VersionParts has = version_parts(version, rules);
  const VersionParts wants = version_parts(bound, rules);
  if (const Order order = compare_numerals(has.epoch, wants.epoch);
      !wants.epoch.empty() && std::is_neq(order)) {
    return order;
  }
  const std::string released = padded_like(as_released(has.upstream, wants.upstream), wants.upstream);
  const Order order = compare_fragments(released, padded_like(wants.upstream, released), rules);
  if (wants.revision.empty()) {
    return series && std::is_gt(order) && continues(released, wants.upstream) ? Order::equivalent : order;
  }
  if (std::is_neq(order)) return order;
  if (series && continues(has.revision, wants.revision)) return Order::equivalent;
  return compare_fragments(has.revision, wants.revision, rules);
}

constexpr bool parts_conditions(char c) {
  return c == ' ' || c == ',' || c == '\t' || c == '\n' || c == '\r';
}
constexpr bool is_relation_sign(char c) {
  return c == '<' || c == '>' || c == '=' || c == '!';
}

[[noreturn]] void refuse_range(std::string_view range, std::string_view cause) {
  throw InputError(fmt::format(R"({} is not a version range: {}; write one like ">=3.4 <4" or "3.4.*")",
                               in_quotes(range), cause));
}

}  // namespace

std::optional<VersionRules> parse_version_rules(std::string_view name) {
  const auto* found = std::ranges::find(rules_names, name);
  if (found == rules_names.end()) return std::nullopt;
  return static_cast<VersionRules>(found - rules_names.begin());
}

Order compare_versions(std::string_view a, std::string_view b, VersionRules rules) {
  const VersionParts first = version_parts(a, rules);
  const VersionParts second = version_parts(b, rules);
  Order order = compare_numerals(first.epoch, second.epoch);
  if (std::is_eq(order)) order = compare_fragments(first.upstream, second.upstream, rules);
  if (std::is_eq(order)) order = compare_fragments(first.revision, second.revision, rules);
  return order;
}

VersionRange::VersionRange(std::string_view text) : text_(trim(text)) {
  if (text_.size() > longest_range)
    refuse_range(text, fmt::format("it is over {} bytes long", longest_range));
  if (text_ == "*") return;
  for (std::string_view rest = text_; !rest.empty(); take_run(rest, parts_conditions)) {
    conditions_.push_back(take_condition(rest, text_));
  }
}

VersionRange::Condition VersionRange::take_condition(std::string_view& rest, std::string_view whole) {
  constexpr std::array<std::string_view, 10> relations{"", "=", "==", "!=", "<", "<<", "<=", ">", ">>", ">="};
  const std::string_view relation = take_run(rest, is_relation_sign);
  if (std::ranges::find(relations, relation) == relations.end()) {
    refuse_range(whole, in_quotes(relation) + " is no comparison");
  }
  take_run(rest, [](char c) { return c == ' '; });
  std::string_view bound =
      without_leading_v(take_run(rest, [](char c) { return !parts_conditions(c) && !is_relation_sign(c); }));
  const bool wildcard = bound.ends_with(".*") || bound.ends_with(".x");
  if (wildcard) bound.remove_suffix(2);
  if (bound.empty()) refuse_range(whole, "a version is missing");
  const bool well_formed = is_version_digit(bound[0]) && std::ranges::all_of(bound, [](char c) {
                             return is_version_digit(c) || is_version_letter(c) ||
                                    std::string_view(".:-+~^_").find(c) != std::string_view::npos;
                           });
  if (!well_formed) refuse_range(whole, in_quotes(bound) + " is no version");

  const bool excludes = relation == "!=";
  return {.bound = std::string(bound),
          .below = excludes || relation.starts_with('<'),
          .at = !excludes && (relation.empty() || relation.ends_with('=')),
          .above = excludes || relation.starts_with('>'),
          .series = wildcard || excludes || relation.empty() || relation == "="};
}

bool VersionRange::admits(std::string_view version, VersionRules rules) const {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    if (version.empty()) return false;
    const Order order = compare_with_bound(version, condition.bound, condition.series, rules);
    if (std::is_eq(order)) return condition.at;
    return std::is_lt(order) ? condition.below : condition.above;
  });
}

SoftwareFilter SoftwareFilter::parse(std::string_view text) {
  text = trim(text);
  const std::string_view name = text.substr(0, text.find_first_of(" <>=!"));
  return {std::string(name), VersionRange(text.substr(name.size()))};
}

}  // namespace blomers
