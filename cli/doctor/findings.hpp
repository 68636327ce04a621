// What the doctor has found so far, and its forms for people and for programs.
#pragma once

#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/json_fwd.hpp"

namespace blomers::doctor {

class Findings {
 public:
  explicit Findings(const Clock& clock) : clock_(clock) {}

  const Clock& clock() const { return clock_; }
  /// Names the subject of the findings that follow, such as "agent".
  Findings& about(std::string subject);

  void ok(std::string text) { add("ok", std::move(text), ""); }
  /// Something that could not be checked, and how to make the check possible.
  void skipped(std::string text, std::string remedy) { add("skipped", std::move(text), std::move(remedy)); }
  /// Something that works, but soon may not.
  void warning(std::string text, std::string remedy) { add("warning", std::move(text), std::move(remedy)); }
  void fault(std::string text, std::string remedy) { add("fault", std::move(text), std::move(remedy)); }

  std::size_t faults() const;
  Json to_json() const;
  std::string to_text() const;

 private:
  struct Finding {
    std::string_view status;
    std::string subject;
    std::string text;
    std::string remedy;
  };

  void add(std::string_view status, std::string text, std::string remedy);

  const Clock& clock_;
  std::string subject_;
  std::vector<Finding> findings_;
};

}  // namespace blomers::doctor
