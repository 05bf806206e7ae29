"""The recipes of a survey: what the twins are told, how they answer, and how members are embedded."""
