"""Where inputs come from: seeds, generators, mutators, and the queue that entropy steers."""
