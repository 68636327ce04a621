// Builds pugixml documents that are well formed whatever text goes in. For source files only.
//
// pugixml escapes markup, but passes on control characters and invalid UTF-8. Here they become U+FFFD.
#pragma once

#include <initializer_list>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace blomers {

struct XmlAttribute {
  XmlAttribute(const char* key, std::string_view text) : name(key), value(text) {}
  /// With the fewest digits that read back as the same number.
  XmlAttribute(const char* key, std::optional<double> number);

  const char* name;
  std::string value;
};

/// Appends a child element. Attributes with an empty value are left out.
pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<XmlAttribute> attributes = {}, std::string_view text = {});

/// Appends an attribute, even an empty one.
void add_attribute(pugi::xml_node element, const char* name, std::string_view value);

/// Indented UTF-8, with an XML declaration.
std::string dump_xml(const pugi::xml_document& document);

}  // namespace blomers
