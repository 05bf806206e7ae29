"""Routes for the watch list and the digest. Only a POST marks a digest as read."""

import hashlib

from flask import Blueprint, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from twin.errors import TwinError
from twin.render.watchlist.digest import render_digest_page
from twin.web.dashboard import get_dashboard
from twin.web.page_cache import render_view
from twin.workflows.watchlist.digest import PendingDigest, mark_digest_read, prepare_digest
from twin.workflows.watchlist.entries import KINDS, load_entries, update_watchlist

blueprint = Blueprint("watchlist", __name__)


@blueprint.get("/watch")
def show_watchlist() -> str:
    dashboard = get_dashboard()
    key = _hash_value([(entry.kind, entry.target, entry.added_on) for entry in load_entries(dashboard.workspace)])
    watchlist = dashboard.watchlists.load_value(key, "Reading the watch list", update_watchlist)
    return render_view("watch", watchlist=watchlist, form={}, error=None)


@blueprint.post("/watch", defaults={"remove": False})
@blueprint.post("/watch/remove", defaults={"remove": True})
def change_watchlist(remove: bool) -> ResponseReturnValue:
    """On invalid input, return the page with the submitted values and status 400."""
    dashboard = get_dashboard()
    bills, members, subjects = ([name for name in request.form.getlist(kind) if name.strip()] for kind in KINDS)
    try:
        update_watchlist(dashboard.workspace, bills=bills, members=members, subjects=subjects, remove=remove)
    except TwinError as error:
        message, form = str(error), {} if remove else request.form
        return render_view("watch", watchlist=update_watchlist(dashboard.workspace), form=form, error=message), 400
    if remove:
        dashboard.digests.clear_entries()
        dashboard.watchlists.clear_entries()
    return redirect("/watch", 303)


@blueprint.get("/digest")
def show_digest() -> ResponseReturnValue:
    period = _get_period()
    context = {"period": period, "is_outdated": "outdated" in request.args}
    try:
        digest = load_digest(period["since"], period["as_of"])
    except TwinError as error:
        return render_view("digest", digest=None, error=str(error), **context), 400
    return render_view("digest", digest=digest.result, version=_hash_value(digest.cursors), error=None, **context)


@blueprint.get("/digest/page")
def download_digest() -> Response:
    result = load_digest(**_get_period(), wait=True).result
    headers = {"Content-Disposition": f"attachment; filename=digest-{result.summary['until']}.html"}
    return Response(render_digest_page(result), mimetype="text/html", headers=headers)


@blueprint.post("/digest/read")
def mark_read() -> ResponseReturnValue:
    """Marks nothing unless the digest is still the one that the page showed."""
    period = _get_period()
    digest = load_digest(**period, wait=True)
    if request.form.get("version") != _hash_value(digest.cursors):
        return redirect(url_for(".show_digest", outdated=1, since=period["since"], as_of=period["as_of"]), 303)
    mark_digest_read(get_dashboard().workspace, digest)
    return redirect("/digest", 303)


def load_digest(since: str = "", as_of: str = "", wait: bool = False) -> PendingDigest:
    """The unread digest, cached until the list, its cursors or the store change. See `PageCache.load_value`."""
    dashboard = get_dashboard()
    key = since, as_of, _hash_value(load_entries(dashboard.workspace))
    return dashboard.digests.load_value(
        key,
        "Reading what changed",
        lambda workspace: prepare_digest(workspace, since or None, as_of or None),
        wait=wait,
    )


def _get_period() -> dict[str, str]:
    return {name: request.args.get(name, "") for name in ("since", "as_of")}


def _hash_value(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
