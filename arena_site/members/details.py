"""The page on which a player sets their picture, country and organisation."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from arena_site.members.access import member_required
from arena_site.posts.versions import check_seen, shown_in
from contests.models import Player
from contests.players.facts import UNKNOWN, read_fact, set_facts
from contests.players.pictures import FORMATS, set_picture, square_picture
from contests.transactions import writing
from ratings.queries.affiliations import face_of, organisations


class DetailsForm(forms.ModelForm[Player]):
    """The admin's form builds on this one."""

    new_picture = forms.FileField(
        label=_("New picture"),
        required=False,
        help_text=_("Up to 10 MB. It is cut to a square, and keeps no place or date."),
        widget=forms.FileInput({"accept": ",".join(f"image/{name.lower()}" for name in FORMATS)}),
    )
    remove_picture = forms.BooleanField(label=_("Remove the picture"), required=False)

    class Meta:
        model = Player
        fields = ["country", "organisation"]
        widgets = {"organisation": forms.TextInput({"list": "organisations"})}

    def clean_new_picture(self) -> bytes | None:
        upload = self.cleaned_data["new_picture"]
        return square_picture(upload) if upload else None

    def clean(self) -> None:
        super().clean()
        for name in UNKNOWN.keys() & self.cleaned_data.keys():
            try:
                self.cleaned_data[name] = read_fact(name, self.cleaned_data[name])
            except forms.ValidationError as error:
                self.add_error(name, error)

    def save_picture(self) -> None:
        if self.cleaned_data["new_picture"] or self.cleaned_data["remove_picture"]:
            set_picture(self.instance, self.cleaned_data["new_picture"])


@member_required
def details(request: HttpRequest, player: Player) -> HttpResponse:
    if player.barred:
        messages.error(request, _("While you are barred, only an admin can change your details."))
        return redirect("me")
    form = DetailsForm(instance=player)
    stale = check_seen(request, shown_in(form))
    if request.method == "POST":
        form = DetailsForm(request.POST, request.FILES, instance=player)
        if stale:
            form.add_error(None, stale)
        if form.is_valid():
            _save(form)
            messages.success(request, _("Your details have been saved."))
            return redirect("me")
    context: dict[str, Any] = {"title": _("My details"), "section": "me", "form": form}
    context |= {"face": face_of(player.pk), "organisations": organisations()}
    return render(request, "members/details.html", context)


def _save(form: DetailsForm) -> None:
    """The picture was read without the lock, so the player may have been anonymised meanwhile."""
    with writing():
        if Player.objects.filter(pk=form.instance.pk, user__is_active=True).exists():
            set_facts({form.instance.pk: {n: form.cleaned_data[n] for n in form.Meta.fields}})
            form.save_picture()
