#include "planner/model/execution.hpp"

namespace blomers::model {

const std::vector<Variable>& Environment::variables() const {
  static const std::vector<Variable> no_variables;
  return variables_ ? *variables_ : no_variables;
}

}  // namespace blomers::model
