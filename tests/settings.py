"""The real settings, kept away from the data folder of whoever runs the tests."""

import atexit
import os
import secrets
import shutil
import tempfile

os.environ["JURYROOM_DATA"] = tempfile.mkdtemp(prefix="juryroom-tests-")
os.environ["JURYROOM_URL"] = "http://testserver"
atexit.register(shutil.rmtree, os.environ["JURYROOM_DATA"], ignore_errors=True)
# Every core has a test process of its own, so threads for linear algebra would only get in each other's way.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

from juryroom.settings import *  # noqa: E402, F403
from juryroom.settings import CELERY_BROKER_TRANSPORT_OPTIONS, DATABASE_URL, DATABASES, REDIS_URL  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# Each test process has a database and a queue of its own. The fixture `django_db_setup` fills the database.
_name = f"juryroom_test_{secrets.token_hex(4)}"
if DATABASE_URL:
    DATABASES["default"]["NAME"] = _name
else:
    DATABASES["default"]["NAME"] = f"file:{_name}?mode=memory&cache=shared"
    # Every savepoint has a new name, so savepoints would push all other statements out of the default cache.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 5000
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS["global_keyprefix"] = f"juryroom:{_name}:"
