blomers_tests(wire blomers::test_peer blomers::wire_access)
