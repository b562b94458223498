from celery import Celery

app = Celery("juryroom")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Without this, threads other than the importing one would fall back on a blank app.
app.set_default()
