blomers_tests(system-plan blomers::formats PROGRAMS blomers)
