from django.http import HttpResponse, JsonResponse

from portal.accounts.requests import SignedIn, admin_only
from portal.health import problems


@admin_only
def workers(request: SignedIn) -> HttpResponse:
    return JsonResponse({"problems": problems()})
