from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Also finds the messages of `juryroom.core.messages`."""

    xgettext_options = [
        *makemessages.Command.xgettext_options,
        "--keyword=Message",
        "--keyword=BadRow",
        "--keyword=plural:1,2",
        "--keyword=declare:2",
    ]
