"""Everything about contests that needs ratings too: seeding, standings, pages and imports."""
