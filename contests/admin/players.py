from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from contests import names
from contests.models import Player
from contests.models.aliases import Alias

from .base import WritingAdmin


@admin.register(Player)
class PlayerAdmin(WritingAdmin[Player]):
    list_display = ["name", "external_id", "barred"]
    ordering = ["search_key", "id"]
    search_fields = ["search_key"]
    fields = ["name", "external_id", "barred"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Player], search_term: str
    ) -> tuple[QuerySet[Player], bool]:
        words = names.search_key(search_term).split()
        if not words:
            return queryset, False
        aliases = Alias.objects.filter(key=names.name_key(search_term))
        found = Q(*(Q(search_key__contains=word) for word in words))
        found |= Q(external_id=names.clean_name(search_term)) | Q(pk__in=aliases.values("player"))
        return queryset.filter(found), False
