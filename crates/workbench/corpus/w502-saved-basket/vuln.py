import base64
import pickle

from django.http import JsonResponse


def show_basket(request):
    stored = base64.b64decode(request.COOKIES.get("basket", ""))
    items = pickle.loads(stored) if stored else []
    return JsonResponse({"count": len(items)})
