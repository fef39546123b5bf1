from django.contrib.auth.views import LogoutView
from django.urls import include, path

from portal.accounts import signing_in, user_views, views

_account = [
    path("", views.account, name="account"),
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:user_id>/<slug:token>/", signing_in.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.set_password, name="set-password"),
    path("password/forgotten/", signing_in.forgotten_password, name="forgotten-password"),
    path(
        "password/<slug:uidb64>/<slug:token>/",
        signing_in.ChoosePassword.as_view(),
        name="choose-password",
    ),
    path("email/", views.set_email, name="set-email"),
    path("tokens/", views.add_token, name="add-token"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
urlpatterns = [
    path("account/", include(_account)),
    path("users/", user_views.users, name="users"),
    path("users/<int:user_id>/", user_views.user, name="user"),
    path("users/<int:user_id>/password-link/", user_views.make_password_link, name="password-link"),
]
