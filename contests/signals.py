"""What `contests` announces. Each is sent inside the transaction of the write it describes."""

from django.dispatch import Signal

# The first five go to `ratings`, which `contests` may not import. The audit trail and contests
# listen to the first two as well.

# These matches are about to be written, and still hold their old values. `match_ids`, `write`.
matches_changing = Signal()

# These matches were added, changed or deleted. Sent when the outermost `writing()` block ends, so
# a match and its participants are whole again. `match_ids`, `write`.
matches_changed = Signal()

# A category's history changed wholesale from `since` on (None: from its start). `category_id`.
history_changed = Signal()

# These players are about to be barred from the boards, or let back. `player_ids`.
bars_changing = Signal()

# What is stored about a contest now agrees with its results. `contest_id`.
contest_refreshed = Signal()

# A write that added to the audit trail or touched a contest has done all that it will. It goes to
# announcements. `revision_ids`, `contest_ids`.
write_ending = Signal()

# The last two break an import cycle: `contests.running` receives them, and imports their senders.

# A stored `match` is about to be corrected to `result`. A receiver may raise a ValidationError.
correction_proposed = Signal()

# A contest, or one of its entrants or submissions, was written. Sent as the write ends, before
# `matches_changed`, since a receiver may write matches. It goes to `ratings` too. `contest_id`.
contest_changed = Signal()
