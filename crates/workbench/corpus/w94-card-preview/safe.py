from flask import Blueprint, render_template_string, request

bp = Blueprint("greetings", __name__)


@bp.get("/cards/preview")
def preview_card():
    name = request.args.get("name", "friend")
    return render_template_string("<h1>Dear {{ name }}</h1>", name=name)
