"""Build variants of a post from a small model's continuations, edited to follow the member's habits."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise, permutations

from dkps.turing import extract_five_grams

_TAG = re.compile(r"(?<!\w)[#@]\w+")
_SENTENCE_END = re.compile(
    r"(?<![ .][A-Z])(?<!Mr)(?<!Mrs)(?<!Ms)(?<!Dr)(?<!St)(?<!Sen)(?<!Rep)(?<!Pres)(?<!\.m)[.!?]+[\"”]?(?= |$)"
)
_MIN_COMPLETION_CONTEXT = 5  # characters
_MAX_SIGN_OFF_WORDS = 4


class PostIndex:
    """The hashtags, handles and word 5-grams of the posts added so far."""

    def __init__(self) -> None:
        self.tags: set[str] = set()
        self.posts: list[str] = []
        self._indices_by_gram: dict[tuple[str, ...], list[int]] = defaultdict(list)

    def add_posts(self, posts: Sequence[str]) -> None:
        for post in posts:
            self.tags.update(_TAG.findall(post))
            for gram in extract_five_grams(post):
                self._indices_by_gram[gram].append(len(self.posts))
            self.posts.append(post)

    def is_near_copy(self, text: str) -> bool:
        """Whether one indexed post contains at least half of the word 5-grams of `text`."""
        grams = extract_five_grams(text)
        counts = Counter(index for gram in grams for index in self._indices_by_gram.get(gram, ()))
        return bool(counts) and 2 * max(counts.values()) >= len(grams)


def complete_opening(opening: str, posts: Sequence[str]) -> str:
    """Complete the last word of `opening` from the latest of `posts` that shares the longest context, or drop it.

    `posts` are in date order. A model continues poorly from the middle of a word.
    """
    words = opening.split(" ")
    for context in (" ".join(words[start:]) for start in range(len(words))):
        if not words[-1] or len(context) < _MIN_COMPLETION_CONTEXT:
            break
        pattern = re.compile(rf"(?<!\S){re.escape(context)}([\w’']*)")
        for post in reversed(posts):
            if context in post and (match := pattern.search(post)):
                return opening + match[1]
    return opening.rsplit(" ", 1)[0]


def build_variants(opening: str, continuations: Sequence[str], examples: Sequence[str], tags: set[str]) -> list[str]:
    """Return distinct posts that begin with `opening` and end with a whole sentence or a sign-off from `examples`.

    A variant is the first sentences of one continuation, optionally followed by later sentences of another. Hashtags
    and handles that are not in `tags` are replaced. If no sentence is complete, the untruncated posts are returned.
    """
    example_tags = list(dict.fromkeys(_TAG.findall(" ".join(examples))))
    posts = [opening + _replace_unknown_tags(text, tags, example_tags) for text in continuations]
    sentence_lists = [_split_sentences(post, len(opening))[0] for post in posts]
    bodies = [sentences[:count] for sentences in sentence_lists for count in range(1, len(sentences) + 1)]
    bodies += [
        first[:count] + second[start : start + length]
        for first, second in permutations(filter(None, sentence_lists), 2)
        for count in (1, 2)
        for start in range(1, len(second))
        for length in (1, 2)
    ]
    sign_offs = ["", *filter(None, map(_extract_sign_off, examples))]
    variants = (" ".join([*dict.fromkeys(body), sign_off]).strip() for body in bodies for sign_off in sign_offs)
    return list(dict.fromkeys(variants)) or posts


def _replace_unknown_tags(text: str, tags: set[str], replacements: Sequence[str]) -> str:
    """Replace each tag outside `tags` by the most similarly spelled unused replacement of its type, if one exists."""
    unused = [tag for tag in replacements if tag not in text]

    def replace_tag(match: re.Match[str]) -> str:
        options = [tag for tag in unused if tag[0] == match[0][0]]
        if match[0] in tags or not options:
            return match[0]
        unused.remove(best := max(options, key=lambda tag: SequenceMatcher(None, tag, match[0]).ratio()))
        return best

    return _TAG.sub(replace_tag, text)


def _split_sentences(text: str, min_end: int = 2) -> tuple[list[str], str]:
    """Return the complete sentences of `text`, none ending before index `min_end`, and the remainder."""
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text) if match.end() >= min_end)]
    return [text[start:end].strip() for start, end in pairwise(ends)], text[ends[-1] :].strip()


def _extract_sign_off(post: str) -> str:
    """Return the short remainder after the last sentence, such as hashtags, an emoji or "Read more:"."""
    sentences, remainder = _split_sentences(post)
    return remainder if sentences and len(remainder.split()) <= _MAX_SIGN_OFF_WORDS else ""
