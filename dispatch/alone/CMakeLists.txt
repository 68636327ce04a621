blomers_library(alone PUBLIC blomers::engine
  PRIVATE blomers::service blomers::cpu blomers::memory blomers::software)
