blomers_tests(system-kernel blomers::cpu blomers::memory blomers::network blomers::storage blomers::software
              blomers::watch)
