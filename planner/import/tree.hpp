// Reading of another system's XML or JSON, where what we do not know is noted and not refused.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "planner/formats/document.hpp"
#include "planner/import/workflow/notes.hpp"

namespace blomers::foreign {

using formats::Element;

// Names are compared without their XML prefix, and whatever their letter case.

bool is_called(const Element& element, std::string_view name);
const Element* child(const Element& parent, std::string_view name);
std::vector<const Element*> children(const Element& parent, std::string_view name);

/// The value of an attribute, or each item of a JSON list.
std::vector<std::string_view> values(const Element& element, std::string_view name);

/// The value of the first of `names` that is given, trimmed; else empty.
std::string_view value(const Element& element, std::initializer_list<std::string_view> names);

/// The trimmed text of a child; empty if there is none.
std::string_view child_text(const Element& parent, std::string_view name);

class Tree {
 public:
  /// `root` was read from `text`. It and `notes` must outlive the tree.
  Tree(const Element& root, std::string_view text, std::string file, Notes& notes);

  const Element& root() const { return root_; }
  Notes& notes() const { return notes_; }
  Location where(const Element& element) const { return place_of(element.offset); }

  /// Notes each attribute and child that is not among `known`, a list separated by spaces.
  void note_unknown(const Element& element, std::string_view known) const;

  /// A quantity up to `most`, if `text` is not empty. Generators write some below 0, which count as 0.
  std::optional<double> amount(const Element& element, std::string_view what, std::string_view text,
                               double most) const;

 private:
  Location place_of(std::size_t offset) const;

  const Element& root_;
  std::string file_;
  Notes& notes_;
  std::vector<std::size_t> line_ends_;
};

}  // namespace blomers::foreign
