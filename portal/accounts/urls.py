from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from portal.accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-in/<int:user_id>/<slug:token>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.set_password, name="set-password"),
    path("tokens/", views.add_token, name="add-token"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
