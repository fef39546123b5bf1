import io
import re

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from portal.accounts.models import ApiToken, User
from portal.accounts.users import add_user, first_admin, password_link, sign_in_link
from portal.audit.models import Event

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
    headers = {"Authorization": "Token " + re.search(r"<code>(\w{48})<", page)[1]}
    revoke = f"/account/tokens/{owner.tokens.get().pk}/revoke/"
    assert browse(outsider).post(revoke).status_code == 404
    assert client.get("/api/v1/jobs/", headers=headers).status_code == 200
    browse(owner).post(revoke)
    assert client.get("/api/v1/jobs/", headers=headers).status_code == 401


def choose_password(link, password="mint and thyme"):
    client = Client()
    form = client.get(link, follow=True)
    client.post(form.request["PATH_INFO"], dict.fromkeys(PASSWORD, password))
    return client


def link_in(text):
    return re.search(r"http://\S+/account/password/[\w/-]+", text)[0]


def sign_in(name, password, client=None):
    return (client or Client()).post("/account/sign-in/", {"username": name, "password": password})


def test_an_admin_adds_a_user_whose_link_survives_a_preview_and_works_once(admin, browse):
    link = link_in(browse(admin).post("/users/", {"username": "botanist"}).text)
    assert "botanist" in Client().get(link, follow=True).text
    assert signed_in(choose_password(link))
    assert not signed_in(choose_password(link, "sage and rue"))
    assert sign_in("botanist", "mint and thyme").status_code == 302
    assert [str(event.subject) for event in Event.objects.filter(user=admin).order_by("pk")] == [
        "the user botanist",
        "a password link for botanist",
    ]


@pytest.mark.parametrize(("name", "cause"), [("OWNER", "is taken"), ("a b", "valid username")])
def test_a_taken_or_malformed_name_is_refused(name, cause, owner, admin, browse, keeper):
    assert cause in browse(admin).post("/users/", {"username": name}).text
    assert cause in keeper.post("/api/v1/users/", {"username": name}).json()["detail"]


def test_a_reset_needs_no_mail_server_and_ends_other_sessions(owner, keeper, browse, client):
    assert "Ask an admin" in client.get("/account/password/forgotten/").text
    earlier = browse(owner)
    link = keeper.post(f"/api/v1/users/{owner.pk}/password-link/").json()["link"]
    assert (signed_in(choose_password(link)), signed_in(earlier)) == (True, False)


def test_a_reset_by_mail_tells_a_stranger_nothing_and_cannot_flood(owner, settings, mailoutbox):
    settings.SENDS_MAIL = True
    User.objects.filter(pk=owner.pk).update(email="o@lab.test")
    replies = {
        Client().post("/account/password/forgotten/", {"email": address})["Location"]
        for address in ["nobody@lab.test", *["O@lab.test"] * 5]
    }
    assert replies == {"/account/sign-in/"}
    assert [letter.to for letter in mailoutbox] == [["o@lab.test"]] * 3
    assert link_in(mailoutbox[0].body).startswith(settings.PUBLIC_URL)
    assert signed_in(choose_password(link_in(mailoutbox[0].body)))


def test_changing_ones_address_takes_the_password(owner, settings):
    settings.SENDS_MAIL = True
    client = choose_password(password_link(owner))
    for password, stored in [("wrong", ""), ("mint and thyme", "o@lab.test")]:
        client.post("/account/email/", {"email": "o@lab.test", "password": password})
        assert User.objects.get(pk=owner.pk).email == stored


def test_a_password_is_changed_over_rest(owner, call):
    choose_password(password_link(owner))
    for old, status in [("wrong", 400), ("mint and thyme", 204)]:
        reply = call(owner).post("/api/v1/users/me/password/", {"old": old, "new": "sage and rue"})
        assert reply.status_code == status
    assert sign_in("owner", "sage and rue").status_code == 302


def test_closing_an_account_ends_its_ways_in_even_if_it_is_reopened(owner, keeper, call):
    session, script = choose_password(password_link(owner)), call(owner)
    owner.refresh_from_db()
    link = sign_in_link(owner)
    for active in (False, True):
        keeper.patch(f"/api/v1/users/{owner.pk}/", {"active": active})
        visitor = Client()
        visitor.get(link)
        assert (signed_in(session), signed_in(visitor)) == (False, False)
        assert script.get("/api/v1/jobs/").status_code == 401
        assert sign_in("owner", "mint and thyme").status_code == 200


def test_an_admin_promotes_others_but_cannot_step_down_alone(owner, admin, browse, call):
    assert "Only another admin" in browse(admin).post(f"/users/{admin.pk}/", {"active": 1}).text
    browse(admin).post(f"/users/{owner.pk}/", {"active": 1, "admin": 1})
    assert call(owner).patch(f"/api/v1/users/{admin.pk}/", {"admin": False}).status_code == 200
    assert call(admin).get("/api/v1/users/me/").json()["admin"] is False


def test_a_read_only_token_reads_but_makes_no_other_token(owner, call, client):
    made = call(owner).post("/api/v1/tokens/", {"name": "reader", "read_only": True}).json()
    headers = {"Authorization": f"Token {made['token']}"}
    listed = client.get("/api/v1/tokens/", headers=headers)
    assert listed.json()["results"][0]["last_used"] == str(timezone.localdate())
    assert made["token"] not in listed.text
    assert client.post("/api/v1/tokens/", {"name": "more"}, headers=headers).status_code == 403


def test_guesses_lock_out_neither_other_people_nor_a_known_browser(owner, outsider):
    for user in (owner, outsider):
        choose_password(password_link(user))
    known = Client()
    sign_in("owner", "mint and thyme", known)
    known.post("/account/sign-out/")
    assert [sign_in("owner", "guess").status_code for _ in range(11)] == [200] * 10 + [429]
    refused = sign_in("owner", "mint and thyme")
    assert (refused.status_code, 0 < int(refused["Retry-After"]) <= 900) == (429, True)
    borrowed = Client()
    assert sign_in("outsider", "mint and thyme", borrowed).status_code == 302
    assert sign_in("owner", "mint and thyme", borrowed).status_code == 429
    assert sign_in("owner", "mint and thyme", known).status_code == 302
