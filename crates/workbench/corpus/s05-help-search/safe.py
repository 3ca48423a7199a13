from flask import Blueprint, current_app, render_template, request
from markupsafe import Markup

bp = Blueprint("search", __name__)


@bp.get("/search")
def search_articles():
    term = request.args.get("q", "").strip()[:200]
    if not term:
        return render_template("search.html", heading="Search the help centre", articles=[])

    articles = current_app.extensions["index"].lookup(term, limit=20)
    noun = "result" if len(articles) == 1 else "results"
    heading = Markup("{} {} for <em>{}</em>").format(len(articles), noun, term)
    return render_template("search.html", heading=heading, articles=articles)


@bp.get("/popular")
def popular():
    articles = current_app.extensions["index"].most_read(limit=10)
    return render_template("search.html", heading="Most read", articles=articles)
