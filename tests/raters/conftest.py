import pytest

from tests.support.mail import mail_server


@pytest.fixture
def mailbox(settings):
    with mail_server() as box:
        settings.EMAIL_URL, settings.DEFAULT_FROM_EMAIL = f"smtp://127.0.0.1:{box.port}", "studies@acme.example"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", box.port
        yield box
