"""The vote model for drafts, amendments and bills with no vote in sight."""
