#include "core/xml/xml.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"

namespace blomers {
namespace {

std::string replace_forbidden_characters(std::string_view text) {
  std::string allowed;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text).value_or(CodePoint{0, 1});
    const bool control = point.code < ' ' && point.code != '\t' && point.code != '\n' && point.code != '\r';
    allowed +=
        control || point.code == 0xfffe || point.code == 0xffff ? "\ufffd" : text.substr(0, point.length);
    text.remove_prefix(point.length);
  }
  return allowed;
}

struct StringWriter final : pugi::xml_writer {
  void write(const void* data, std::size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }

  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
};

}  // namespace

XmlAttribute::XmlAttribute(const char* key, std::optional<double> number)
    : name(key), value(number ? fmt::format("{}", *number) : "") {}

pugi::xml_node add_element(pugi::xml_node parent, const char* name,
                           std::initializer_list<XmlAttribute> attributes, std::string_view text) {
  const pugi::xml_node element = parent.append_child(name);
  for (const XmlAttribute& attribute : attributes) {
    if (!attribute.value.empty()) add_attribute(element, attribute.name, attribute.value);
  }
  if (!text.empty()) element.text() = replace_forbidden_characters(text).c_str();
  return element;
}

void add_attribute(pugi::xml_node element, const char* name, std::string_view value) {
  element.append_attribute(name) = replace_forbidden_characters(value).c_str();
}

std::string dump_xml(const pugi::xml_document& document) {
  StringWriter writer;
  document.save(writer, "  ", pugi::format_indent | pugi::format_no_declaration);
  return std::move(writer.text);
}

}  // namespace blomers
