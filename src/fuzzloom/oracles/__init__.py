"""Means to judge a target's answer, and to tell a known bug from a new one."""
