import tarfile
import uuid
from pathlib import Path

from flask import Blueprint, abort, current_app, jsonify, request
from flask_login import login_required

bp = Blueprint("themes", __name__)

MAX_BYTES = 20 * 1024 * 1024


@bp.post("/themes")
@login_required
def install_theme():
    theme_id = uuid.uuid4().hex
    folder = Path(current_app.config["THEME_ROOT"]) / theme_id
    with tarfile.open(fileobj=request.files["archive"].stream, mode="r:") as archive:
        if sum(member.size for member in archive) > MAX_BYTES:
            abort(413)
        folder.mkdir(parents=True)
        archive.extractall(folder, filter="data")
    return jsonify(id=theme_id), 201
