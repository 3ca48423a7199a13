from flask import Blueprint, g, jsonify, request
from flask_login import current_user, login_required

from .jobs import enqueue, spend_credits

bp = Blueprint("api", __name__)


@bp.post("/transcriptions")
@login_required
def submit():
    with g.db:
        spend_credits(g.db, current_user.id, 1)
        job = enqueue(g.db, current_user.id, request.json["recording"])
    return jsonify(job=job), 202


@bp.post("/transcriptions/batch")
@login_required
def submit_batch():
    recordings = request.json["recordings"][:50]
    with g.db:
        jobs = [enqueue(g.db, current_user.id, name) for name in recordings]
    return jsonify(jobs=jobs), 202
