from arena_site.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import a roster: names, external ids and starting ratings."
    is_roster = True
