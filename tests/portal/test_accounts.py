import io
import re

from django.core.management import call_command
from django.test import Client

from portal.accounts.models import ApiToken, User
from portal.accounts.users import add_user, first_admin, sign_in_link

PASSWORD = {"new_password1": "mint and thyme", "new_password2": "mint and thyme"}


def signed_in(client):
    return client.get("/").status_code == 200


def test_add_user_prints_a_link_and_then_a_token_that_is_not_stored(client):
    printed = io.StringIO()
    call_command("add_user", "botanist", "--admin", stdout=printed)
    token = printed.getvalue().splitlines()[-1]
    assert (
        client.get("/api/v1/jobs/", headers={"Authorization": f"Token {token}"}).status_code == 200
    )
    client.get(re.search(r"http\S+", printed.getvalue())[0])
    assert signed_in(client)
    assert User.objects.get(username="botanist").is_staff
    assert token not in str(list(ApiToken.objects.values()))


def test_a_link_works_once(owner):
    link, first, second = sign_in_link(owner), Client(), Client()
    first.get(link)
    assert "was used already" in second.get(link, follow=True).text
    assert (signed_in(first), signed_in(second)) == (True, False)


def test_the_first_admin_has_no_password_and_is_nobody_who_existed():
    namesake = add_user("admin")
    admin = first_admin()
    assert admin.is_staff
    assert admin == first_admin() != namesake
    assert not admin.has_usable_password()


def test_a_password_set_after_a_link_signs_in_and_is_then_needed_to_change_it(owner, client):
    client.get(sign_in_link(owner))
    client.post("/account/password/", PASSWORD)
    later = Client()
    later.post("/account/sign-in/", {"username": "owner", "password": "mint and thyme"})
    assert signed_in(later)
    assert "This field is required" in later.post("/account/password/", PASSWORD).text


def test_a_token_is_shown_once_and_only_its_owner_can_revoke_it(owner, outsider, browse, client):
    page = browse(owner).post("/account/tokens/", {"name": "script"}).text
    headers = {"Authorization": re.search(r"Token \w{48}", page)[0]}
    revoke = f"/account/tokens/{owner.tokens.get().pk}/revoke/"
    assert browse(outsider).post(revoke).status_code == 404
    assert client.get("/api/v1/jobs/", headers=headers).status_code == 200
    browse(owner).post(revoke)
    assert client.get("/api/v1/jobs/", headers=headers).status_code == 401
