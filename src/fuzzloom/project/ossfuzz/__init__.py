"""Targets for OSS-Fuzz and ClusterFuzzLite, and the files that have those services build them."""
