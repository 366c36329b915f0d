"""What a player does on the public site: join, log in, report and confirm."""
