import io

import feedparser
from flask import Blueprint, abort, jsonify, request
from flask_login import login_required

from .net import download

bp = Blueprint("feeds", __name__)


@bp.get("/feeds/preview")
@login_required
def preview_feed():
    address = request.args.get("url", "")
    if not address.startswith(("http://", "https://")):
        abort(400, "Enter the feed's full address")
    body = download(address, timeout=5, public_only=True)
    feed = feedparser.parse(io.BytesIO(body))
    return jsonify(title=feed.feed.get("title"), entries=[e.get("title") for e in feed.entries])
