collect_ignore = ["project"]  # its tests are built into targets, and fail by design
