from flask import Blueprint, abort, g, jsonify
from flask_login import current_user, login_required

from .store import LetterStore

bp = Blueprint("letters", __name__)


@bp.get("/letters/<int:letter_id>")
@login_required
def show_letter(letter_id):
    store = LetterStore(g.db, current_user.clinic_id)
    letter = store.get(letter_id)
    if letter is None:
        abort(404)
    return jsonify(subject=letter["subject"], body=letter["body"])
