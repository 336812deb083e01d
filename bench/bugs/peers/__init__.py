"""The peers. One module for each fuzzer lists the calls that they make, with and without our oracles."""
