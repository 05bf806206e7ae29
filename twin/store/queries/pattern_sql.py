"""SQL that tests a text against several regular expressions, in order."""

from collections.abc import Sequence


class PatternCondition:
    """A text must match all RE2 `patterns`. It is first tested against any `prefilter`, of which it must match one."""

    def __init__(self, patterns: Sequence[str], prefilter: Sequence[str] = ()) -> None:
        required = {f"pattern_{index}": pattern for index, pattern in enumerate(patterns)}
        alternatives = {f"prefilter_{index}": pattern for index, pattern in enumerate(prefilter)}
        self.parameters = alternatives | required
        self._groups = [group for group in (list(alternatives), *([name] for name in required)) if group]

    def build_sql(self, column: str) -> str:
        """False if there is no pattern, or if `column` is null. Unlike `and`, `case` keeps the order of evaluation."""
        tests = (" or ".join(f"regexp_matches({column}, ${name})" for name in group) for group in self._groups)
        failures = " ".join(f"when not ({test}) then false" for test in tests)
        return f"case {failures} else {column} is not null end" if failures else "false"
