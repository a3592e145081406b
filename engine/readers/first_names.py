"""Notes and ids name files as the command that began the reading did, though `resume` opens them from the root."""

from vatmine.storage.parts import Parts


class FirstNames:
    def __init__(self) -> None:
        self._first: dict[str, str] = {}  # by path, where the two differ
        self._texts: dict[str, str] = {}  # a reader may give the same note for each row

    def take_part(self, parts: Parts, paths: list[str]) -> None:
        first: list[str] = parts.resumed("paths", lambda: first) or paths
        self._first = {path: name for path, name in zip(paths, first, strict=False) if path != name}

    def of(self, path: str) -> str:
        return self._first.get(path, path)

    def within(self, text: str) -> str:
        """The text, with the first name of the file that it is about."""
        if not self._first:
            return text
        if text not in self._texts:
            path = max((path for path in self._first if path in text), key=len, default="")
            self._texts[text] = text.replace(path, self.of(path))
        return self._texts[text]
