import subprocess
import tempfile

from flask import Blueprint, abort, jsonify, request
from flask_login import login_required

bp = Blueprint("ocr", __name__)


@bp.post("/scans/text")
@login_required
def recognise_scan():
    language = request.form.get("language", "eng")
    with tempfile.NamedTemporaryFile(suffix=".png") as image:
        request.files["scan"].save(image.name)
        result = subprocess.run(
            ["tesseract", image.name, "stdout", "-l", language],
            capture_output=True,
            text=True,
            timeout=60,
        )
    if result.returncode != 0:
        abort(422, "The scan could not be read")
    return jsonify(text=result.stdout)
