import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.decorators import login_required
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

LIFETIME = timedelta(days=30)


@login_required
@require_POST
def remember_device(request):
    token = secrets.token_urlsafe(32)
    request.user.devices.create(
        digest=hashlib.sha256(token.encode()).hexdigest(),
        expires_at=timezone.now() + LIFETIME,
    )
    response = redirect("account")
    response.set_cookie("auth_token", token, max_age=LIFETIME, samesite="Lax")
    return response
