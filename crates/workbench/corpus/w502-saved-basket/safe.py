import base64
import json

from django.http import JsonResponse


def show_basket(request):
    stored = base64.b64decode(request.COOKIES.get("basket", ""))
    items = json.loads(stored) if stored else []
    return JsonResponse({"count": len(items)})
