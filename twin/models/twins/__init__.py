"""Questions, answers, the DKPS, flip scores and the Turing test."""
