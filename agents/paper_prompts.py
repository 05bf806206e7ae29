"""The prompts of Helm et al., "Toward a digital twin of U.S. Congress", Table 1."""

from agents.engines.interface import Prompt

_EXAMPLE_TEMPLATE = ' Here is an example Tweet potentially related to the to-be-completed Tweet: "{}".'


def build_completion_prompt(opening: str, name: str | None = None, example: str | None = None) -> Prompt:
    return _build_prompt(f"Complete the following Tweet: {opening}.", name, example)


def build_question_prompt(question: str, name: str, example: str) -> Prompt:
    return _build_prompt(f"Write a Tweet that addresses the following question: {question}", name, example)


def _build_prompt(task: str, name: str | None, example: str | None) -> Prompt:
    return Prompt(
        f"{task}{_EXAMPLE_TEMPLATE.format(example) if example else ''} Respond with the full Tweet.",
        system=f"You are U.S. congressperson {name}." if name else "You are a helpful assistant.",
    )
