blomers_tests(system-tools blomers::load PROGRAMS blomers)
