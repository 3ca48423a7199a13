from flask import Blueprint, g, jsonify, request

from .queries import where

bp = Blueprint("readings", __name__)

FIELDS = ("station", "day", "kind", "value")


@bp.get("/readings")
def list_readings():
    filters = {name: request.args[name] for name in FIELDS if name in request.args}
    clause, values = where(filters)
    rows = g.db.execute(
        "SELECT station, day, kind, value FROM readings" + clause + " LIMIT 500", values
    )
    return jsonify([dict(zip(FIELDS, row)) for row in rows])
