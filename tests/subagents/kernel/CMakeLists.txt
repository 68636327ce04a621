blomers_tests(kernel blomers::cpu blomers::memory blomers::network blomers::storage blomers::software
              blomers::watch blomers::statsd blomers::traces)
