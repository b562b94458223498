import os

from celery import Celery

# Celery finds Django's tasks, and tends its connections, only if this is set before the app is made.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "juryroom.settings")

app = Celery("juryroom")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Without this, threads other than the importing one would fall back on a blank app.
app.set_default()
