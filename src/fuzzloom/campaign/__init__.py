"""Many fuzzers: time sharing, corpus upkeep, coverage, reports, and builds for OSS-Fuzz."""
