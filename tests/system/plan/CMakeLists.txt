blomers_tests(system-plan blomers::plan_formats PROGRAMS blomers)
