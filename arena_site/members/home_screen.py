"""What a phone needs to add the site to its home screen."""

from django.http import HttpRequest, JsonResponse
from django.templatetags.static import static
from django.urls import reverse

from contests.core.page_cache import public_page, site_state


@public_page
def manifest(request: HttpRequest) -> JsonResponse:
    icons = [
        {
            "src": static(f"arena/icon-{size}.png"),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": "any maskable",
        }
        for size in (192, 512)
    ]
    described = {
        "name": site_state(request).name,
        "start_url": reverse("home"),
        # Keeps the Back button, which the pages count on.
        "display": "minimal-ui",
        "background_color": "#f2f1ee",
        "icons": icons,
    }
    return JsonResponse(described, content_type="application/manifest+json")
