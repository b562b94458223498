"""A local server that plays Prolific, by its documented contract."""

import json
import re
import secrets
import threading
import time
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "a-prolific-token"
CODES = {"DONE1234": "COMPLETED", "NOPE1234": "NO_CONSENT", "EXAM1234": "OTHER"}
SCREEN_OUTS = {"OUT12345": 20, "OUT67890": 35}


class FakeProlific(ThreadingHTTPServer):
    daemon_threads = True
    largest_page = 20

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.study_id = f"http://127.0.0.1:{self.server_port}", secrets.token_hex(12)
        self.reward, self.secure, self.key = 100, False, None
        self.submissions, self.bonuses, self.calls = {}, {}, []
        self.paid = []  # Every bonus that left the account, as participant and amount.
        self.rewards = []  # Every reward that did, whole or in part.
        self.faults = {}  # By a part of the path: statuses to answer first, or "hang" to act and answer too late.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def arrive(self, participant=None, study_id=None):
        """Starts a submission, and returns the values that Prolific would put in the link."""
        row = {"id": secrets.token_hex(12), "participant": participant or secrets.token_hex(12), "status": "ACTIVE"}
        self.submissions[row["id"]] = row | {"study_id": study_id or self.study_id}
        return {"PROLIFIC_PID": row["participant"], "STUDY_ID": self.study_id, "SESSION_ID": row["id"]}

    def set_status(self, ids, status):
        self.submissions[ids["SESSION_ID"]]["status"] = status

    def screen_out(self, ids, code):
        """The participant enters a screen-out code, and is paid its fixed reward at once."""
        self._pay_reward(ids["SESSION_ID"], "SCREENED OUT", SCREEN_OUTS[code], study_code=code)

    def approve_in_part(self, ids, percent, *, listed):
        """The reference has no field for the amount. Prolific's own client reads a `reward` in the list."""
        cents = self.reward * percent // 100
        self._pay_reward(ids["SESSION_ID"], "PARTIALLY APPROVED", cents, **({"reward": cents} if listed else {}))

    def received(self, participant):
        return sum(amount for who, amount in self.paid + self.rewards if who == participant)

    def _pay_reward(self, name, status, cents, **details):
        self.submissions[name] |= {"status": status, **details}
        self.rewards.append((self.submissions[name]["participant"], Decimal(cents) / 100))

    def signed(self, url, ids, key=None, **changes):
        self.key = self.key or rsa.generate_private_key(65537, 2048)
        claims = {
            "iss": "https://www.prolific.com",
            "sub": ids["SESSION_ID"],
            "aud": f"{url}?{urlencode(ids)}",
            "exp": time.time() + 120,
            "prolific": ids | {"workspace_id": "w1"},
        }
        return ids | {"prolific_token": jwt.encode(claims | changes, key or self.key, "RS256", {"kid": "k1"})}

    def handle_error(self, request, client_address):
        """A client that has timed out leaves a broken pipe."""

    def answer(self, method, path, query, body):
        if path == "/.well-known/study/jwks.json":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            return 200, {"keys": [key | {"kid": "k1", "alg": "RS256", "use": "sig"}]}
        match method, *path.removeprefix("/api/v1/").split("/"):
            case "GET", "studies", self.study_id, "":
                codes = [{"code": code, "code_type": kind, "actions": []} for code, kind in CODES.items()]
                for code, cents in SCREEN_OUTS.items():
                    action = {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": cents, "slots": 10}
                    codes.append({"code": code, "code_type": "FIXED_SCREENOUT", "actions": [action]})
                return 200, {
                    "reward": self.reward,
                    "completion_codes": codes,
                    "is_external_study_url_secure": self.secure,
                }
            case "GET", "submissions", "":
                return self._page(query)
            case "POST", "submissions", "bonus-payments", "":
                return self._set_up(body)
            case "GET", "submissions", name, "" if name in self.submissions:
                return 200, self.submissions[name]
            case "POST", "submissions", name, "transition", "" if name in self.submissions:
                return self._approve(name, body)
            case "POST", "bulk-bonus-payments", name, "pay", "" if name in self.bonuses:
                self.paid += self.bonuses[name]
                return 202, "The request to pay has been accepted."
        return error(404, "Not found.")

    def _approve(self, name, body):
        assert body["action"] == "APPROVE"
        status = self.submissions[name]["status"].replace("_", " ")
        if status == "AWAITING REVIEW":
            self._pay_reward(name, "APPROVED", self.reward)
        elif status != "APPROVED":
            return error(400, "Only a submission that awaits review can be approved.")
        return 200, self.submissions[name]

    def _page(self, query):
        rows = [row for row in self.submissions.values() if row["study_id"] == query["study"]]
        size = min(int(query.get("page_size", 20)), self.largest_page)
        start = (int(query.get("page", 1)) - 1) * size
        if start and start >= len(rows):
            return error(404, "Invalid page.")
        listed = [
            {"participant_id": row["participant"], "study_code": None}
            | {key: row[key] for key in ("id", "status", "study_code", "reward") if key in row}
            for row in rows
        ]
        return 200, {"results": listed[start : start + size], "meta": {"count": len(rows)}}

    def _set_up(self, body):
        lines = [
            (who, Decimal(amount)) for who, amount in (line.split(",") for line in body["csv_bonuses"].split("\n"))
        ]
        known = {row["participant"] for row in self.submissions.values() if row["study_id"] == body["study_id"]}
        if len(lines) > 200 or any(who not in known for who, _ in lines):
            return error(400, {"csv_bonuses": ["Not in this study."]})
        self.bonuses[name := secrets.token_hex(12)], cents = lines, float(100 * sum(amount for _, amount in lines))
        return 201, {"id": name, "amount": cents, "fees": cents / 3, "vat": 0, "total_amount": cents * 4 / 3}


def error(status, detail):
    return status, {"error": {"status": status, "title": "Error", "error_code": 140000 + status, "detail": detail}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        fake.calls.append((self.command, url.path))
        fault = next((due.pop(0) for part, due in fake.faults.items() if due and re.search(part, url.path)), None)
        if url.path.startswith("/api/") and self.headers["Authorization"] != f"Token {TOKEN}":
            status, reply = error(401, "Authentication credentials were not provided.")
        elif isinstance(fault, int):
            status, reply = error(fault, "Try again later.")
        else:
            status, reply = fake.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        time.sleep(2 if fault == "hang" else 0)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
