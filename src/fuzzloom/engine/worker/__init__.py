"""The child process: it runs libFuzzer's inputs, and says what happened."""
