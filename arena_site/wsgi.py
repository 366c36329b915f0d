import os

from django.core.wsgi import get_wsgi_application

from arena_site.api.failures import with_chunked_bodies
from arena_site.environment import data_folder, prepare_folder

prepare_folder(data_folder())
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena_site.settings")
application = with_chunked_bodies(get_wsgi_application())
