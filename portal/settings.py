"""Settings come from the environment; docs/running.md lists them."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from portal.home import Home

django_stubs_ext.monkeypatch()
env = environ.Env()
_PACKAGE = Path(__file__).resolve().parent
# An install holds the templates and static files inside this package, and a checkout beside it.
BASE_DIR = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
HOME = Home.locate().create()

PUBLIC_URL: str = env.str("NOMENA_URL", default="http://127.0.0.1:8000").rstrip("/")
DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///nomena")}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
REDIS_URL = env.str("REDIS_URL", default="redis://127.0.0.1:6379/0")
EUTILS_URL = env.str("NOMENA_EUTILS_URL", default="https://eutils.ncbi.nlm.nih.gov/entrez/eutils/")
NCBI_API_KEY = env.str("NCBI_API_KEY", default="")
NCBI_EMAIL = env.str("NCBI_EMAIL", default="")
DOWNLOAD_MIRROR = env.str("NOMENA_DOWNLOAD_MIRROR", default="")
DEVICE = env.str("NOMENA_DEVICE", default="auto")
LEASE_SECONDS = env.float("NOMENA_LEASE_SECONDS", default=30)

OWNERS_ADD_USERS = env.bool("NOMENA_OWNERS_ADD_USERS", default=False)
API_RATE = env.str("NOMENA_API_RATE", default="") or "500 per 10 seconds"  # for each token
SIGN_IN_RATE = "10 per 15 minutes"
RESET_MAIL_RATE = "3 per hour"

MAX_ANONYMOUS_BYTES = 2**20
MAX_REQUEST_BYTES = 100 * 2**20
MAX_UPLOAD_BYTES = 500 * 2**20  # a file is kept on disk, so it may be larger than other requests
MAX_JOB_DOCUMENTS = 200_000
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES

DEBUG = False
SECRET_KEY = env.str("NOMENA_SECRET_KEY", default="") or HOME.secret_key()
_PUBLIC = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", _PUBLIC.hostname]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
# Browsers share cookies between a host's ports, where other Django sites use the default names.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "nomena_session", "nomena_csrf"

if _PUBLIC.scheme == "https":  # gunicorn speaks plain HTTP, so a proxy stands in front
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _PUBLIC.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^api/v1/metrics/$"]  # monitors bypass the proxy
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Entering a domain in the browsers' preload list is for its owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

SENDS_MAIL = bool(env.str("NOMENA_EMAIL_URL", default=""))
if SENDS_MAIL:
    vars().update(env.email_url("NOMENA_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("NOMENA_EMAIL_FROM", default="") or f"nomena@{_PUBLIC.hostname}"
EMAIL_TIMEOUT = 10

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.postgres",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "portal.accounts",
    "portal.releases",
    "portal.registry",
    "portal.articles",
    "portal.jobs",
    "portal.audit",
    "portal.operations",
    "portal.localnames",
    "portal.previews",
    "portal.corpora",
    "portal.unlabeled",
    "portal.abbreviations",
    "portal.training",
    "portal.evaluations",
    "portal.projects",
    "portal.submissions",
    "portal.overviews",
    "portal.corrections",
    "portal.workers",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "portal.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "portal.middleware.page_methods",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "portal.middleware.SignInRequired",
    "portal.middleware.RequestSizeLimit",
    "django.middleware.csrf.CsrfViewMiddleware",  # it reads the body, so it follows those two
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
CSRF_FAILURE_VIEW = "portal.errors.stale_form"
ROOT_URLCONF = "portal.urls"
APPEND_SLASH = False  # clients follow its redirect with a GET, so a POST would seem to succeed
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.contrib.humanize.templatetags.humanize"],
        },
    }
]

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = Path(env.str("NOMENA_FILES", default="") or HOME.folder("files"))
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # there is no build step, so nothing to collect
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["portal.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["portal.api.replies.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "portal.api.replies.AlwaysJSON",
    "DEFAULT_METADATA_CLASS": None,  # the schema describes the calls; OPTIONS need not
    "DEFAULT_PAGINATION_CLASS": "portal.api.replies.Pages",
    "DEFAULT_SCHEMA_CLASS": "portal.api.schema.Described",
    "EXCEPTION_HANDLER": "portal.api.replies.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Nomena",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "portal.api.schema.add_errors",
    ],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "EntityType": "portal.api.schema.TYPE_NAMES",
        "Role": "portal.accounts.models.Role",
        "Status": "portal.jobs.models.JobStatus",
        "Split": "annotator.evaluation.corpora.SPLITS",
        "MistakeKind": "portal.evaluations.models.MISTAKE_KINDS",
        "OperationKind": "portal.operations.models.Operation.Kind",
        "DocumentStatus": "portal.jobs.models.DocumentStatus",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "INFO"} for name in ("portal", "worker")},
}
