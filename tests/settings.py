"""The real settings, kept away from the data folder of whoever runs the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["JURYROOM_DATA"] = tempfile.mkdtemp(prefix="juryroom-tests-")
os.environ["JURYROOM_URL"] = "http://testserver"
atexit.register(shutil.rmtree, os.environ["JURYROOM_DATA"], ignore_errors=True)

from juryroom.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
