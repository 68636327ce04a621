#include "planner/import/tree.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "planner/formats/fields.hpp"

namespace blomers::foreign {
namespace {

std::string_view local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

}  // namespace

bool is_called(const Element& element, std::string_view name) {
  return equals_ignoring_case(local_name(element.name), name);
}

const Element* child(const Element& parent, std::string_view name) {
  for (const Element& each : parent.children) {
    if (is_called(each, name)) return &each;
  }
  return nullptr;
}

std::vector<const Element*> children(const Element& parent, std::string_view name) {
  std::vector<const Element*> found;
  for (const Element& each : parent.children) {
    if (is_called(each, name)) found.push_back(&each);
  }
  return found;
}

std::vector<std::string_view> values(const Element& element, std::string_view name) {
  std::vector<std::string_view> found;
  for (const formats::Attribute& attribute : element.attributes) {
    if (attribute.form != formats::Attribute::Form::empty &&
        equals_ignoring_case(local_name(attribute.name), name))
      found.push_back(attribute.value);
  }
  return found;
}

std::string_view value(const Element& element, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto found = values(element, name); !found.empty()) return trim(found.front());
  }
  return {};
}

std::string_view child_text(const Element& parent, std::string_view name) {
  const Element* const found = child(parent, name);
  return found ? trim(found->text) : std::string_view{};
}

Tree::Tree(const Element& root, std::string_view text, std::string file, Notes& notes)
    : root_(root), file_(std::move(file)), notes_(notes) {
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at)
    line_ends_.push_back(at);
}

Location Tree::place_of(std::size_t offset) const {
  return {file_, 1 + static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin())};
}

void Tree::note_unknown(const Element& element, std::string_view known) const {
  const std::vector<std::string_view> names = split(known, " ");
  const auto check = [&](std::string_view name, std::size_t offset) {
    const std::string_view local = local_name(name);
    if (std::ranges::none_of(names, [&](std::string_view each) { return equals_ignoring_case(each, local); }))
      notes_.ignore(place_of(offset), local);
  };
  for (const formats::Attribute& attribute : element.attributes) {
    if (attribute.form != formats::Attribute::Form::item) check(attribute.name, attribute.offset);
  }
  for (const Element& each : element.children) check(each.name, each.offset);
}

std::optional<double> Tree::amount(const Element& element, std::string_view what, std::string_view text,
                                   double most) const {
  if (text.empty()) return std::nullopt;
  const Location place = where(element);
  if (parse_number<double>(text).value_or(0) < 0) {
    notes_.add(place, "a negative " + std::string(what) + " counts as 0");
    return 0;
  }
  return std::abs(parse_at(place, what, text, formats::RealNumber{0, most}));
}

}  // namespace blomers::foreign
