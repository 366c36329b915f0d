from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.template.loader import render_to_string


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's own 400 page never gives the reason. Ours are written for visitors to read."""
    if isinstance(exception, BadRequest):
        return render(request, "400.html", {"reason": str(exception)}, status=400)
    # A suspicious request, such as one for an unknown host, is not looked at again.
    return HttpResponseBadRequest(render_to_string("400.html"))
