blomers_tests(system-kernel
  blomers::cpu blomers::memory blomers::network blomers::software blomers::storage blomers::watch)
