"""A write says what it saw: a repeated post does nothing twice, and a stale one is refused.

Repeats (`repeats.py`) need nothing from a view, in the admin or on the public site. A logged-in
user's post runs in one transaction, under the write lock, and if it changed anything leaves a
receipt in that transaction. The same post again is led to where the first one was.

- A visitor's post gets no transaction, lock or receipt: its view must bear a repeat by itself.
- A post with a file or a password is slow. It gets a receipt if it redirects, but no transaction
  or lock, so its view calls `writing()` for the part that needs them.
- A view that reaches a `slow_step`, such as pairing, is rolled back and run again once the step
  has been worked out without the lock. So it adds its messages after that step.
- Ratings are replayed when that transaction commits, which is after the view has returned.
- A view that answers a write with a page, not a redirect, says where a repeat should go with a
  `Content-Location` header. Otherwise it goes back to the form.
- A fragment for htmx leaves no receipt: its page stays open, so the same tap may be meant again.
  Its view accepts a tap that asks for what is stored, and checks any other with `version_of`.

Stale pages (`versions.py`) need nothing from a `WritingAdmin`, whether for a form, a deletion or
an action. Any other view makes one call, for GET and POST alike, and each `{% csrf_token %}` on its
page then carries what the page showed:

    stale = check_seen(request, {"state": Shown(_("State"), contest.get_state_display())})
    if stale:
        raise stale  # a ValidationError that gives the present values

For a Django form, pass `shown_in(unbound_form)`, then bind the form to `request.POST` and add
`stale` to its errors. What was typed stays, untouched fields now hold the present values, and
saving again goes through. Where the rows of a page change one by one, give each a hidden
`version_of(...)` of its own, and compare that.

A post that finds its login gone (`lapsed_logins.py`) is kept, to be sent again after logging in.
So is one that meets a full disk, or a database that is busy or away (`failed_saves.py`).
"""
