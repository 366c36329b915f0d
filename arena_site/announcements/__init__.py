"""Tells chats and programs what happened.

1. `listening` stores a `Change` in the write's own transaction.
2. `collecting`, in the worker, turns changes into a `Delivery` for each receiver that wants one.
3. `sending` takes each receiver's deliveries in order. `events` reads what one is about,
   `wording` puts that into words, and `chats` or `webhooks` sends it.

Only ids are stored, so a message never holds a name or a rating that has since been hidden.
"""
