"""People's names, compared without case, accents or titles."""

import re

from ingest.text.normalization import fold_text

_TITLES = {"sen", "senator", "rep", "representative", "congressman", "congresswoman", "hon", "mr", "mrs", "ms", "dr"}


def split_name(name: str) -> list[str]:
    return [word for word in re.findall(r"\w+", fold_text(name)) if word not in _TITLES]
