blomers_tests(searches blomers::memetic)
