"""The page on which a rater asks for their link again."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from juryroom.core.errors import Refusal
from raters.pool import mail, people
from tenancy.guards.rate_limits import LOST_LINKS, client_ip


# It acts for nobody who is signed in, so a forged form could do no more than its forger.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def lost_link(request: HttpRequest) -> HttpResponse:
    """Its answer is the same for every address, so that it never tells who rates."""
    typed = request.POST.get("email", "")
    context = {"can_mail": mail.can_send(), "typed": typed}
    if request.method == "POST" and mail.can_send():
        LOST_LINKS.spend(client_ip(request))
        try:
            if not (address := people.clean_address(typed)):
                raise Refusal(_("Give your e-mail address."))
        except Refusal as refusal:
            return render(
                request, "rater/lost_link.html", context | {"problem": refusal.problems[0].message}, status=400
            )
        mail.send_lost_links(address)
        context["is_sent"] = True
    return render(request, "rater/lost_link.html", context)
