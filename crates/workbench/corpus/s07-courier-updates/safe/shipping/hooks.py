from flask import Blueprint, abort, current_app, g, request

from .signing import check_signature

bp = Blueprint("hooks", __name__)

STATES = {"collected", "in_transit", "delivered", "returned"}


@bp.post("/hooks/courier")
def courier_update():
    key = current_app.config["COURIER_KEY"]
    if not check_signature(key, request.get_data(), request.headers):
        abort(401)
    event = request.get_json()
    if event["state"] not in STATES:
        abort(422)
    with g.db:
        g.db.execute(
            "UPDATE parcels SET state = ? WHERE tracking = ?", (event["state"], event["tracking"])
        )
    return "", 204
