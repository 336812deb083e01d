"""The counters of a running fuzzer, in memory that outlives its process."""
