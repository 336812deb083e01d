"""Where a command is stuck or has crashed, learnt from outside once it has failed."""
