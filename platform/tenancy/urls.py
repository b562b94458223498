from allauth.account import views as allauth
from allauth.socialaccount import views as social
from csp.decorators import csp_replace
from django.urls import include, path

from tenancy.api import owners as owners_api
from tenancy.api import views as api
from tenancy.operations.webhooks import actions
from tenancy.pages import entry, owners, team

# Browsers hold a form's redirects to the policy too, and single sign-on leads to the provider's hosts.
leading_away = csp_replace({"form-action": None})

urlpatterns = [
    path("", entry.home, name="home"),
    path("sign-in/<slug:secret>/", entry.sign_in_link, name="sign-in-link"),
    path("join/<slug:secret>/", entry.join, name="join"),
    # allauth's other pages need a mail server, which an installation may not have.
    path("accounts/login/", leading_away(allauth.login), name="account_login"),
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
    path("o/<slug:slug>/team/invitations/<uuid:invitation_id>/withdraw/", team.withdraw, name="withdraw-invitation"),
    path("o/<slug:slug>/team/<uuid:member_id>/role/", team.change_role, name="change-role"),
    path("o/<slug:slug>/team/<uuid:member_id>/remove/", team.remove, name="remove-member"),
    path("o/<slug:slug>/tokens/", team.api_tokens, name="tokens"),
    path("o/<slug:slug>/tokens/<uuid:token_id>/revoke/", team.revoke, name="revoke-token"),
    path("o/<slug:slug>/audit/", owners.audit_log, name="audit-log"),
    path("o/<slug:slug>/organization/", owners.organization, name="organization"),
    *actions.routes,
    path("api/v1/audit/", owners_api.AuditLog.as_view(), name="api-audit-log"),
    path("api/v1/webhooks/", owners_api.Webhooks.as_view(), name="api-webhooks"),
    path("api/v1/webhooks/deliveries/", owners_api.Deliveries.as_view(), name="api-deliveries"),
    path("api/v1/jobs/<uuid:job_id>/", api.JobView.as_view(), name="api-job"),
    path("api/v1/members/", api.MembersView.as_view(), name="api-members"),
    path("api/v1/members/<uuid:member_id>/", api.OneMemberView.as_view(), name="api-member"),
    path("api/v1/member-invitations/", api.MemberInvitationsView.as_view(), name="api-member-invitations"),
    path(
        "api/v1/member-invitations/<uuid:invitation_id>/",
        api.OneMemberInvitationView.as_view(),
        name="api-member-invitation",
    ),
    path("api/v1/tokens/", api.TokensView.as_view(), name="api-tokens"),
    path("api/v1/tokens/<uuid:token_id>/", api.OneTokenView.as_view(), name="api-token"),
]
