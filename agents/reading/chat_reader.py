"""A reader on the user's chat model, which answers in JSON."""

import json
import re
from collections.abc import Sequence

from agents.answering import CachedEngine
from agents.engines.interface import EngineError, JsonPrompt
from agents.reading.interface import Reading, Verdict

_ATTEMPT_COUNT = 3
# A chat model states no probability, so its verdicts get that of a confident probe.
_VERDICTS = {"agrees": Verdict(0.92, 0.03), "opposes": Verdict(0.03, 0.92), "unrelated": Verdict(0.02, 0.02)}


class ChatReader:
    def __init__(self, cached_engine: CachedEngine) -> None:
        self._cached_engine, self.model = cached_engine, cached_engine.engine.model

    def read_proposal(self, proposal: str, measures: Sequence[str]) -> Reading:
        prompt = _build_prompt(proposal, measures)
        for replicate in range(_ATTEMPT_COUNT):
            (answer,) = self._cached_engine.answer_replicates([(prompt, replicate)])
            if reading := _parse_reading(answer.text, len(measures)):
                return reading
        raise EngineError(
            f"{self.model} did not read the question in the requested JSON format in {_ATTEMPT_COUNT} attempts."
            " Choose another --model, or read on this machine with --reader local."
        )


def _build_prompt(proposal: str, measures: Sequence[str]) -> JsonPrompt:
    numbered = "\n".join(f"{number}. {measure}" for number, measure in enumerate(measures, start=1))
    return JsonPrompt(
        f"Question: {proposal}\n\nEarlier bills and amendments:\n{numbered or 'None.'}\n\n"
        'Reply with one JSON object and nothing else. "is_policy" is true if Congress could decide the question.'
        ' "democrats" and "republicans" are the percentages of each party\'s members who would answer yes.'
        f' "verdicts" is a list of {len(measures)} strings, one for each numbered item: "agrees" if supporting the item'
        ' means answering yes, "opposes" if it means answering no, and otherwise "unrelated".',
        system="You are a nonpartisan analyst of the U.S. Congress.",
        max_tokens=200,
        temperature=0.2,
        schema=json.dumps(_build_schema(len(measures))),
    )


def _build_schema(measure_count: int) -> dict[str, object]:
    percentage = {"type": "integer", "minimum": 0, "maximum": 100}
    verdict = {"type": "string", "enum": list(_VERDICTS)}
    properties = {
        "is_policy": {"type": "boolean"},
        "democrats": percentage,
        "republicans": percentage,
        "verdicts": {"type": "array", "items": verdict, "minItems": measure_count, "maxItems": measure_count},
    }
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _parse_reading(reply: str, measure_count: int) -> Reading | None:
    """None unless `reply` holds every requested field with a valid value."""
    try:
        fields = json.loads(re.findall(r"(?s)\{.*\}", reply)[0])
        democrats, republicans = (float(str(fields[party]).rstrip("%")) for party in ("democrats", "republicans"))
        verdicts = [_VERDICTS[verdict.lower()] for verdict in fields["verdicts"]]
        p_policy = {True: 1.0, False: 0.0}[fields["is_policy"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if len(verdicts) != measure_count or not (0 <= democrats <= 100 and 0 <= republicans <= 100):
        return None
    return Reading((democrats / 50 - 1, republicans / 50 - 1), p_policy, verdicts)
