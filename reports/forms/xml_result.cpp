#include "reports/forms/xml_result.hpp"

#include "core/json.hpp"
#include "reports/forms/xml_form.hpp"

namespace blomers::reports {
namespace {

/// Names come from another machine, and only values can be escaped.
bool is_plain_name(std::string_view name) {
  return !name.empty() && name.front() >= 'a' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string_view::npos;
}

std::string_view singular(std::string_view list) {
  return list.size() > 1 && list.ends_with('s') && list != "series" ? list.substr(0, list.size() - 1) : list;
}

void append_element(std::string& xml, std::string_view name, const Json& object, std::size_t depth) {
  if (!object.is_object()) return;
  xml.append(2 * depth, ' ').append("<").append(name);
  if (depth == 0) append_attribute(xml, "version", std::to_string(statistics_version));
  std::string children;
  for (const auto& [key, value] : object.items()) {
    if (!is_plain_name(key) || (depth == 0 && key == "version")) continue;
    if (value.is_array()) {
      for (const Json& entry : value) append_element(children, singular(key), entry, depth + 1);
    } else if (value.is_object()) {
      append_element(children, key, value, depth + 1);
    } else if (!value.is_null()) {
      append_attribute(xml, key, value.is_string() ? value.get<std::string>() : dump_json(value));
    }
  }
  if (children.empty()) {
    xml += "/>\n";
  } else {
    xml.append(">\n").append(children).append(2 * depth, ' ').append("</").append(name).append(">\n");
  }
}

}  // namespace

std::string result_to_xml(std::string_view root, const Json& result) {
  std::string xml(xml_declaration);
  append_element(xml, root, result, 0);
  return xml;
}

std::string join_statistics(const Json& result) {
  const Json& documents = member(result, "reports");
  std::string body;
  for (const Json& document : documents) {
    const auto text = document.get<std::string>();
    body += text.starts_with(xml_declaration) ? text.substr(xml_declaration.size()) : text;
  }
  return std::string(xml_declaration) +
         (documents.size() == 1 ? body : "<reports>\n" + body + "</reports>\n");
}

}  // namespace blomers::reports
