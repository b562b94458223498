from allauth.account import views as allauth
from django.urls import path

from tenancy.api import views as api
from tenancy.pages import entry, team

urlpatterns = [
    path("", entry.home, name="home"),
    path("sign-in/<slug:secret>/", entry.sign_in_link, name="sign-in-link"),
    path("join/<slug:secret>/", entry.join, name="join"),
    # allauth's other pages need a mail server, which an installation may not have.
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/", entry.password, name="password"),
    path("o/<slug:slug>/team/", team.team, name="team"),
    path("o/<slug:slug>/team/invite/", team.invite, name="invite-member"),
    path("o/<slug:slug>/team/invitations/<uuid:invitation_id>/withdraw/", team.withdraw, name="withdraw-invitation"),
    path("o/<slug:slug>/team/<uuid:member_id>/role/", team.change_role, name="change-role"),
    path("o/<slug:slug>/team/<uuid:member_id>/remove/", team.remove, name="remove-member"),
    path("o/<slug:slug>/tokens/", team.api_tokens, name="tokens"),
    path("o/<slug:slug>/tokens/<uuid:token_id>/revoke/", team.revoke, name="revoke-token"),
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
