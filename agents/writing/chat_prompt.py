"""The prompt from which a chat model writes an answer that follows from a known position."""

from agents.engines.interface import Prompt
from agents.prompts import format_bullets
from agents.writing.context import AnswerContext

_MAX_FACTS, _MAX_STATEMENTS = 3, 3
_MAX_TOKENS = 130
_RULES = (
    "Use your own words, and do not copy your statements. Mention no vote, bill, number or name that is not given"
    " above. Reply with the answer alone."
)


def build_position_prompt(context: AnswerContext) -> Prompt:
    facts = [f"{fact.date:%B %Y}: {fact.text}" for fact in context.facts[:_MAX_FACTS]]
    statements = [f"{item.date:%B %Y}: {item.text}" for item in context.statements[:_MAX_STATEMENTS]]
    sections = [
        facts and f"Your legislative record:\n{format_bullets(facts)}",
        statements and f"Your statements:\n{format_bullets(statements)}",
        f"A reporter asks: {context.question}",
        f"{_format_instruction(context)} {_RULES}",
    ]
    text = "\n\n".join(section for section in sections if isinstance(section, str))
    return Prompt(text, system=f"You are U.S. {context.persona}.", max_tokens=_MAX_TOKENS, temperature=0.7)


def _format_instruction(context: AnswerContext) -> str:
    if not context.direction:
        return (
            "In two or three short sentences in the first person, tell what you have said and done on this subject."
            " Do not say that you support or oppose anything."
        )
    side = "yes" if context.direction > 0 else "no"
    if context.is_inferred:
        strength = "That is only inferred from members with a similar record, so do not sound certain."
    else:
        strength = "You only lean that way, so do not sound certain." if context.is_hedged else "You are sure of it."
    opening = ("Probably yes" if context.direction > 0 else "Probably not") if context.is_hedged else side.title()
    return (
        f'Your answer is {side}. {strength} Begin with "{opening}", and give your reasons in two or three short'
        " sentences in the first person."
    )
