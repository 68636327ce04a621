#include "cli/doctor/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::doctor {

Findings& Findings::about(std::string subject) {
  subject_ = std::move(subject);
  return *this;
}

void Findings::add(std::string_view status, std::string text, std::string remedy) {
  findings_.push_back({status, subject_, std::move(text), std::move(remedy)});
}

std::size_t Findings::faults() const {
  return std::ranges::count(findings_, "fault", &Finding::status);
}

Json Findings::to_json() const {
  Json findings = Json::array();
  for (const auto& [status, subject, text, remedy] : findings_) {
    findings.push_back({{"status", status}, {"subject", subject}, {"text", text}});
    if (!remedy.empty()) findings.back()["remedy"] = remedy;
  }
  return {{"faults", faults()}, {"findings", findings}};
}

std::string Findings::to_text() const {
  std::string lines;
  for (const auto& [status, subject, text, remedy] : findings_) {
    lines += fmt::format("{:8} {}: {}\n", status == "fault" ? "FAULT" : status, printable(subject),
                         printable(text));
    if (!remedy.empty()) lines += fmt::format("{:8} -> {}\n", "", printable(remedy));
  }
  const std::size_t count = faults();
  return lines + (count == 0 ? "No fault found.\n"
                             : fmt::format("{} fault{} found.\n", count, count == 1 ? "" : "s"));
}

}  // namespace blomers::doctor
