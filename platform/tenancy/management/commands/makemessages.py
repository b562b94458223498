from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Also finds the sentences of `juryroom.core.wording`."""

    xgettext_options = [
        *makemessages.Command.xgettext_options,
        "--keyword=say",
        "--keyword=counted:2",
        "--keyword=Message",
        "--keyword=Phrase",
        "--keyword=plural:1,2",
        "--keyword=declare:2,2t",
        "--keyword=declare:2,3,3t",
    ]
