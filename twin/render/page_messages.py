"""Reword a workflow's note or error, which is written for the command line, for a page or a memo."""

import re

_UPDATE_COMMAND = r"`twin (?:update|import)[^`]*`"
_FIELD_NAMES = {
    "as-of": "the “As of” date",
    "known-column": "the “Column” field",
    "known-scale": "the “Scale” field",
    "base-url": "the server's address",
    "model": "the model's name",
}
_SUBSTITUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        rf"Fill it with {_UPDATE_COMMAND}[^.]*\.": "Download the data from the Data page.",
        r"(?:Run|Fetch (?:them|some) with) `twin update --congress (\d+)`": r"Load Congress \1 from the Data page",
        rf"Run {_UPDATE_COMMAND}(?: or import newer member files)?": "Update the data from the Data page",
        rf"with {_UPDATE_COMMAND}(?: or {_UPDATE_COMMAND})?": "from the Data page",
        r"`twin update` fetches": "Updating the data fetches",
        r"Pass --yes to fetch it, or load it all": "Load its Congress",
        r"Pass --congress or an id": "Enter one of these",
        r"pass --vote-type ([\w-]+)": r"choose \1 in the “Vote” field",
        r"pass --as-of": "set --as-of",
        r" with --as-of": "",
        r"(later|earlier) --as-of": r"\1 date",
        r"(?:another |--seed or )--model": "another model",
        r", or try --kind all|, or give an id|, a bioguide id or a handle|(?<=\n)  [A-Z]+\d+(?=  )": "",
        **{rf"--{option}\b": name for option, name in _FIELD_NAMES.items()},
    }.items()
]
_SENTENCE_BOUNDARY = re.compile(r"(?<=\.) (?=[A-Z`]|--)")
_COMMAND_LINE_TEXT = re.compile(r"`twin |(?<![\w'\"-])--[a-z]")


def format_page_message(message: str, can_update: bool = True) -> str:
    """Name a page or a form's field in place of a command or an option, and omit advice that has no such equivalent.

    The first sentence states the cause and may quote the user's input, so it is never omitted.
    Without `can_update`, as in the demo, advice to update the data is omitted too.
    """
    for pattern, replacement in _SUBSTITUTIONS:
        if can_update or "`twin" not in pattern.pattern:
            message = pattern.sub(replacement, message)
    cause, *advice = _SENTENCE_BOUNDARY.split(message)
    cause = re.sub(r"(?<![\w'\"-])--([a-z][\w-]*)", r"“\1”", cause)
    return " ".join([cause, *(text for text in advice if not _COMMAND_LINE_TEXT.search(text))]).replace("`", "")
