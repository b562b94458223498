"""A local mail server."""

import email
import email.policy
import re
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller


class Mailbox(list):
    full = frozenset()  # Addresses for which it says to try again later.

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        if address in self.full:
            return "452 Mailbox full"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def letters_to(self, address):
        return [letter.get_content() for letter in self if letter["To"] == address]

    def start(self):
        self.server = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")
        self.server.start()

    @contextmanager
    def down(self):
        self.server.stop()
        try:
            yield
        finally:
            self.start()

    def link_for(self, address):
        letter = next(one for one in reversed(self) if one["To"] == address)
        return re.search(r"http\S+", letter.get_content())[0]


@contextmanager
def mail_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mailbox = Mailbox()
    mailbox.port = port
    mailbox.start()
    try:
        yield mailbox
    finally:
        mailbox.server.stop()
