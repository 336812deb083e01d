"""The draws of a `Case` for plain Atheris, from its FuzzedDataProvider."""

import atheris


class Provider:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._provider = provider = atheris.FuzzedDataProvider(data)
        self.integer, self.choice = provider.ConsumeIntInRange, provider.PickValueInList

    def text(self) -> str:
        return self.data.decode("utf-8", "replace")

    def string(self, max_bytes: int) -> str:
        # Unlike ConsumeUnicode, this leaves the words that libFuzzer inserts as they are.
        return str(self._provider.ConsumeBytes(self.integer(0, max_bytes)), "utf-8", "replace")
