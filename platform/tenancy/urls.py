from allauth.account import views as allauth
from allauth.socialaccount import views as social
from csp.decorators import csp_replace
from django.urls import include, path

from tenancy.api import records
from tenancy.api.routes import routes_of
from tenancy.operations import team as team_operations
from tenancy.operations import webhooks
from tenancy.pages import entry, owners, team

# Browsers hold a form's redirects to the policy too, and single sign-on leads to the provider's hosts.
allow_offsite_redirects = csp_replace({"form-action": None})

urlpatterns = [
    path("", entry.home, name="home"),
    path("sign-in/<slug:secret>/", entry.sign_in_link, name="sign-in-link"),
    path("join/<slug:secret>/", entry.join, name="join"),
    # allauth's other pages need a mail server, which an installation may not have.
    path("accounts/login/", allow_offsite_redirects(allauth.login), name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("accounts/2fa/", include("allauth.mfa.urls")),
    path("accounts/", include("allauth.socialaccount.providers.openid_connect.urls")),
    path("accounts/oidc/cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("accounts/password/", entry.password, name="password"),
    path("o/<slug:slug>/team/", team.team, name="team"),
    path("o/<slug:slug>/team/invite/", team.invite, name="invite-member"),
    path("o/<slug:slug>/tokens/", team.api_tokens, name="tokens"),
    path("o/<slug:slug>/organization/", owners.organization, name="organization"),
    *routes_of(team_operations.actions, webhooks.actions, records.actions),
]
