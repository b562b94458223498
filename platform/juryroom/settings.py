"""Every setting that an operator can change is an environment variable, listed in docs/running.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from juryroom import data_folder


def _url(variable: str, *schemes: str) -> str:
    url = os.environ.get(variable, "").strip()
    if url and not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        raise ImproperlyConfigured(f"{variable} must start with {' or '.join(f'{s}://' for s in schemes)}.")
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError:
        # The error's own text may quote a password.
        advice = "Check its port, and percent-encode any / ? # or @ in a password."
        raise ImproperlyConfigured(f"{variable} is not a valid URL. {advice}") from None
    return url


DEBUG = False
SECRET_KEY = os.environ.get("JURYROOM_SECRET_KEY") or data_folder.secret_key()
DATABASE_URL = _url("DATABASE_URL", "postgresql", "postgres")
REDIS_URL = _url("REDIS_URL", "redis", "rediss")
PROLIFIC_URL = _url("JURYROOM_PROLIFIC_URL", "https", "http").rstrip("/") or "https://api.prolific.com"
EMAIL_URL = _url("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
if EMAIL_URL:
    globals().update(environ.Env.email_url_config(EMAIL_URL))
    DEFAULT_FROM_EMAIL = os.environ.get("EMAIL_FROM", "").strip()
    EMAIL_TIMEOUT = 20
    if "@" not in DEFAULT_FROM_EMAIL:
        raise ImproperlyConfigured("With EMAIL_URL, set EMAIL_FROM to the address that invitations come from.")

_public_url = _url("JURYROOM_URL", "https", "http").rstrip("/")
if urlsplit(_public_url).path:
    raise ImproperlyConfigured("JURYROOM_URL must be a host with no path, such as https://juryroom.example.org.")
SITE_URL = _public_url or data_folder.last_address()
LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_site_host = urlsplit(SITE_URL).hostname or ""
_site_host = f"[{_site_host}]" if ":" in _site_host else _site_host
SITE_IS_LOCAL = _site_host in LOOPBACK_HOSTS
# Shared by --host alone, a machine is reached by names that it cannot know. No link is built from them.
ALLOWED_HOSTS = [_site_host, *LOOPBACK_HOSTS] if _public_url or SITE_IS_LOCAL else ["*"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https://")
# Cookies ignore ports, so Django's usual names would clash with other projects on localhost.
SESSION_COOKIE_NAME = "juryroom_session"
CSRF_COOKIE_NAME = "juryroom_csrf"

DATABASES: dict[str, dict[str, Any]]
if DATABASE_URL:
    DATABASES = {"default": environ.Env.db_url_config(DATABASE_URL) | {"CONN_HEALTH_CHECKS": True}}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": data_folder.private_file("juryroom.sqlite3"),
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL;"},
        }
    }
# Each server and worker thread keeps one connection.
DATABASES["default"]["CONN_MAX_AGE"] = 600
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# allauth counts failed sign-ins here, and every process must see the same count.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "cache"}}

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "allauth",
    "allauth.account",
    "knox",
    "rest_framework",
    "drf_spectacular",
    "django_htmx",
    "tenancy",
    "raters",
    "studies",
    "analytics",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "tenancy.operator_site.operator_scope_middleware",
]
ROOT_URLCONF = "juryroom.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Listed so that its templates outrank those of allauth and django.forms.
        "DIRS": [Path(__file__).parent.parent / "tenancy" / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "analytics.monitoring.inbox.waiting_count",
            ]
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the installed packages, so there is no collectstatic step.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
TIME_ZONE = "UTC"
DATETIME_FORMAT = "j M Y, H:i e"
USE_I18N = False

AUTH_USER_MODEL = "tenancy.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "tenancy.adapter.InvitationOnlyAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True

KNOX_TOKEN_MODEL = "knox.AuthToken"
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer"}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Juryroom",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. An error is `{detail, errors: [{message, line, field}]}`.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # The protocol's schema comes from pydantic, which writes this dialect.
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"RuleActionEnum": ["pause", "exclude_batch", "flag"]},
}

# With no Redis, the worker's own sweep is its only source of messages.
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"global_keyprefix": f"juryroom:{DATABASES['default']['NAME']}:", "socket_connect_timeout": 2, "max_retries": 0}
    if REDIS_URL
    else {"polling_interval": 0.1}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if REDIS_URL else 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_TASK_IGNORE_RESULT = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "juryroom.logs.LinkHidingFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "celery.worker.state": {"level": "ERROR"},
    },
}
