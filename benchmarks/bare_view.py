"""The least that Django can do for a cycle: claim a slot, and store a row. Run as a script, it makes its tables."""

import os

import django
import environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models, transaction
from django.http import HttpRequest, HttpResponse
from django.template import Context, Engine
from django.urls import path

settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    DATABASES={"default": environ.Env.db_url_config(os.environ["DATABASE_URL"]) | {"CONN_MAX_AGE": 600}},
)
django.setup()
PAGE = Engine().from_string(
    '<main data-step="task"><p>{{ unit.prompt }}<p>{{ unit.first }}<p>{{ unit.second }}'
    '<form method="post"><input type="hidden" name="_task" value="{{ slot.pk }}"></form></main>'
)


class Row(models.Model):
    class Meta:
        abstract = True
        app_label = "bare"


class Rater(Row):
    secret = models.CharField(max_length=40, unique=True)


class Unit(Row):
    prompt, first, second = models.TextField(), models.TextField(), models.TextField()


class Slot(Row):
    unit = models.ForeignKey(Unit, models.PROTECT)
    holder = models.ForeignKey(Rater, models.PROTECT, null=True)
    filled = models.BooleanField(default=False)

    class Meta(Row.Meta):
        indexes = [models.Index(fields=["id"], condition=models.Q(holder=None), name="free")]


class Judgment(Row):
    slot = models.OneToOneField(Slot, models.PROTECT)
    unit = models.ForeignKey(Unit, models.PROTECT)
    rater = models.ForeignKey(Rater, models.PROTECT)
    label = models.CharField(max_length=10)

    class Meta(Row.Meta):
        constraints = [models.UniqueConstraint(fields=["rater", "unit"], name="once")]


def rate(request: HttpRequest, secret: str) -> HttpResponse:
    rater = Rater.objects.get(secret=secret)
    if request.method == "POST":
        with transaction.atomic():
            slot = Slot.objects.select_for_update().get(pk=request.POST["_task"], holder=rater, filled=False)
            Judgment.objects.create(slot=slot, unit_id=slot.unit_id, rater=rater, label=request.POST["overall"])
            Slot.objects.filter(pk=slot.pk).update(filled=True)
    with transaction.atomic():
        judged = Judgment.objects.filter(rater=rater, unit=models.OuterRef("unit"))
        free = Slot.objects.filter(~models.Exists(judged), holder=None).select_related("unit")
        slot = free.select_for_update(skip_locked=True, of=["self"]).order_by("pk")[0]
        Slot.objects.filter(pk=slot.pk).update(holder=rater)
    return HttpResponse(PAGE.render(Context({"slot": slot, "unit": slot.unit})))


urlpatterns = [path("r/<secret>/", rate)]
application = get_wsgi_application()

if __name__ == "__main__":
    with connection.schema_editor() as editor:
        for model in (Rater, Unit, Slot, Judgment):
            editor.create_model(model)
    Rater.objects.bulk_create(Rater(secret=str(number)) for number in range(50))
    units = [
        Unit(prompt="word " * 42, first="merit 0 " + "word " * 170, second="merit 1 " + "word " * 170)
        for _ in range(10_000)
    ]
    Slot.objects.bulk_create(Slot(unit=unit) for unit in Unit.objects.bulk_create(units) for _ in range(3))
    connection.cursor().execute("ANALYZE")
