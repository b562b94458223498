"""How often something may be done. Sign-in has allauth's own limits, in the settings."""

import time
from dataclasses import dataclass

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest

from juryroom.core.errors import TooMany
from juryroom.core.messages import Message
from tenancy import links


@dataclass(frozen=True)
class Limit:
    description: Message
    most: int
    seconds: int
    # The shared cache is a table. A limit on reading counts in each process, so that reading never waits for a writer.
    cache: str = "default"

    def spend(self, spender: object, amount: int = 1) -> None:
        """Counts `amount` uses in the present window, or raises `TooMany` if that would pass the limit."""
        window, elapsed = divmod(int(time.time()), self.seconds)
        counts, key = caches[self.cache], links.digest(f"{self.description.english}:{spender}:{window}")
        if (spent := counts.get(key, 0) + amount) > self.most:
            wait = self.seconds - elapsed
            pause = (
                Message("{seconds} seconds", seconds=wait)
                if wait < 120
                else Message("{minutes} minutes", minutes=wait // 60 + 1)
            )
            raise TooMany(
                Message(
                    "That passes the limit of {most:,} {what}. Try again in {pause}.",
                    most=self.most,
                    what=self.description,
                    pause=pause,
                ),
                wait=wait,
            )
        counts.set(key, spent, self.seconds)


API_CALLS = Limit(Message("calls a minute for one token"), 3000, 60, "process")
RATER_INVITATIONS = Limit(Message("raters’ links an hour for one organization"), 20_000, 3600)
MEMBER_INVITATIONS = Limit(Message("members’ invitations an hour for one organization"), 200, 3600)
SIGN_UPS = Limit(Message("sign-ups in ten minutes from one address"), 600, 600)
SIGN_UP_MAIL = Limit(Message("messages a day to one mailbox"), 10, 86_400)
SIGN_UP_MAIL_FOR_A_STUDY = Limit(Message("messages a day to one address about one study"), 3, 86_400)
LOST_LINKS = Limit(Message("requests for a lost link in ten minutes from one address"), 60, 600)
PROLIFIC_ENTRIES = Limit(Message("arrivals in ten minutes from one address"), 600, 600)
LINK_TRIES = Limit(Message("sign-in and invitation links a minute from one address"), 600, 60)


def client_ip(request: HttpRequest) -> str:
    """Returns the client's IP address. It trusts only the hops of declared proxies, as others could be forged."""
    hops = [*filter(None, request.headers.get("X-Forwarded-For", "").split(",")), request.META.get("REMOTE_ADDR", "")]
    return hops[max(0, len(hops) - 1 - settings.PROXIES)].strip()
