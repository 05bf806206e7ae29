"""Lower-case spellings of the chambers and major parties, shared by member queries and table cells."""

CHAMBER_TERMS = {
    "house": {"house", "rep", "representative", "representatives", "congressman", "congresswoman", "delegate"},
    "senate": {"senate", "sen", "senator", "senators"},
}
PARTY_NAMES = {"d": "democrat", "r": "republican", "i": "independent"}
PARTY_TERMS = {
    "d": {"d", "dem", "dems", "democrat", "democrats", "democratic"},
    "r": {"r", "gop", "republican", "republicans"},
    "i": {"i", "ind", "independent", "independents"},
}
