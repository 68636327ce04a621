// An error with the number that DRMAA gives it.
#pragma once

#include "core/error.hpp"
#include "protocol/drmaa/drmaa.h"

namespace blomers::drmaa {

class Failure : public Error {
 public:
  Failure(int number, const std::string& cause) : Error(cause), number_(number) {}
  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace blomers::drmaa
