"""Every setting comes from the environment; docs/settings.md lists them."""

import os
from datetime import timedelta
from pathlib import Path

import django_stubs_ext

from arena_site import environment

django_stubs_ext.monkeypatch()

DATA_DIR = environment.data_folder()
SECRET_KEY = environment.secret_key(DATA_DIR)
ARENA_BACKUP_DIR = environment.folder("ARENA_BACKUP_DIR", DATA_DIR / "backups")
ARENA_DAILY_BACKUPS = environment.flag("ARENA_DAILY_BACKUPS", default=True)
DEBUG = environment.flag("ARENA_DEBUG")
DATABASES = {"default": environment.database(DATA_DIR)}
CACHES = {"default": environment.cache()}
ARENA_LEGACY_ENCODING = environment.encoding("ARENA_LEGACY_ENCODING", "cp1252")
ARENA_WEB_PROCESSES = environment.count("ARENA_WEB_PROCESSES", min(2, os.cpu_count() or 1))
ARENA_API_WRITES_PER_MINUTE = environment.count("ARENA_API_WRITES_PER_MINUTE", 3000)

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_url = environment.public_url()
ARENA_PUBLIC_URL = _url.geturl() if _url else ""
if _url:
    ALLOWED_HOSTS.append(f"[{_url.hostname}]" if "[" in _url.netloc else str(_url.hostname))
    CSRF_TRUSTED_ORIGINS = [ARENA_PUBLIC_URL]
elif environment.flag("ARENA_ANY_HOST"):
    ALLOWED_HOSTS = ["*"]

# Arena itself speaks plain HTTP, so an https address means that a proxy stands in front.
_https = ARENA_PUBLIC_URL.startswith("https:")
ARENA_PROXIES = environment.count("ARENA_PROXIES", int(_https), least=0)
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = ARENA_PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind sites that are not Arena's to decide for.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# The origins are in the database: see sharing/cross_origin.py.
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_METHODS = ["GET", "HEAD"]
CORS_ALLOW_HEADERS = ["content-type", "if-none-match"]
CORS_EXPOSE_HEADERS = ["etag"]

INSTALLED_APPS = [
    "arena_site",
    "arena_site.announcements",
    "arena_site.sharing",
    "ratings",
    "contests",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "csp",
    "django_countries",
    "django_htmx",
    "django_tasks",
    "django_tasks_db",
    "ninja",
]
MIDDLEWARE = [
    "arena_site.server.compression.CompressionMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "arena_site.server.languages.LanguageMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "arena_site.api.failures.JsonErrorsMiddleware",
    "arena_site.server.middleware.SiteMiddleware",
    # Inside SiteMiddleware, which must mark their own answers private too.
    "corsheaders.middleware.CorsMiddleware",
    "django.middleware.common.CommonMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "arena_site.urls"
WSGI_APPLICATION = "arena_site.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TASKS = {
    "default": {
        "BACKEND": "django_tasks_db.DatabaseBackend",
        "QUEUES": ["default", "replay", "backup"],
    }
}
# A round of a large tournament is entered on one page.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "arena_site.server.middleware.site_context",
                "arena_site.server.languages.language_context",
            ],
            "builtins": ["arena_site.posts.versions"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"] if _assets != _package else []
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "contests.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
CSRF_FAILURE_VIEW = "arena_site.posts.lapsed_logins.csrf_failure"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together, so that a stranger's guesses cannot lock the admin out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "arena_site.server.middleware.client_address"
AXES_LOCKOUT_TEMPLATE = "members/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False

LANGUAGE_CODE = "en-gb"
LANGUAGES = [(LANGUAGE_CODE, "English"), ("de", "Deutsch"), ("es", "Español")]
LANGUAGE_COOKIE_NAME = "arena_language"
# The site's own zone is kept in the database and activated for each request, command and job.
TIME_ZONE = "UTC"
# Kosovo competes in most sports, but ISO 3166 has no code for it. XK is the usual stand-in.
COUNTRIES_OVERRIDE = {"XK": {"name": "Kosovo", "alpha3": "XKX", "ioc_code": "KOS"}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Their lines may quote the secret address of a chat or a webhook.
        "apprise": {"propagate": False},
        "urllib3": {"propagate": False},
    },
}
