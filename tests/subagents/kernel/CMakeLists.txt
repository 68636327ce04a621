blomers_tests(kernel
  blomers::cpu blomers::memory blomers::network blomers::software blomers::statsd blomers::storage
    blomers::traces blomers::watch)
