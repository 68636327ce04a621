// Where the scheduler hands over the alerts that people are to be told of.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/alerts/rules/settings.hpp"

namespace blomers::alerts {

struct TestResult {
  std::string kind;      ///< "webhook", "trap" or "mail"
  std::string receiver;  ///< never a secret
  std::string error;     ///< empty if it was delivered, or if a trap was sent
};

/// No call may block.
class Notifier {
 public:
  virtual ~Notifier() = default;

  /// To every receiver, with retries.
  virtual void send(const Alert& alert, const Settings& settings) = 0;
  /// Tries each receiver once, and then calls `report`, on any thread.
  virtual void test(const Alert& alert, const Settings& settings,
                    std::function<void(const std::vector<TestResult>&)> report) = 0;
};

}  // namespace blomers::alerts
