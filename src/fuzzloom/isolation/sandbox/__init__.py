"""An audit hook that keeps a target from acting on the machine.

It stops accidents, and is no defence against code that means to escape. Native code is beyond its sight.
"""
