"""The root of the API: its routers, its docs page and how it says no."""

from django.core.exceptions import BadRequest, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from ninja import NinjaAPI, Swagger
from ninja.errors import ValidationError

from arena_site.api import boards, failures, matches, players, running, seasons


class Docs(Swagger):
    template = "api_docs.html"


api = NinjaAPI(
    title="Arena",
    version="1",
    description=(
        "Writing needs a token, made in the admin. So does reading, on a members-only site."
    ),
    urls_namespace="api",
    # Its validator is on another host, and its deep links put a link inside every button.
    docs=Docs({"validatorUrl": None, "deepLinking": False}),
)
for part in (boards, players, matches, running, seasons):
    api.add_router("", part.router)


@api.get("/", include_in_schema=False)
def root(request: HttpRequest) -> HttpResponse:
    return redirect("api:openapi-view")


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=404)


@api.exception_handler(BadRequest)
def bad_request(request: HttpRequest, error: BadRequest) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(RequestDataTooBig)
def too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return failures.too_large()


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """A bad parameter of a read is a 400, as on the pages. A bad write is a 422."""
    if request.method != "GET":
        return api.create_response(request, {"detail": error.errors}, status=422)
    detail = " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors)
    return api.create_response(request, {"detail": detail}, status=400)
