"""Reject a request that is cross-site or lacks the dashboard's token."""

import secrets

from flask import Flask, Response, abort, request

from twin.render.pages import render_page


def guard_application(app: Flask, port: int, token: str) -> None:
    """`token` is accepted in the query string, and from then on in a cookie.

    A request with the token is answered directly, not redirected, so a client needs no cookie jar.
    The page's script removes the token from the address bar.
    """
    allowed_hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    cookie_name = f"twin-token-{port}"  # a browser shares a host's cookies among its ports

    def is_valid_token(candidate: str | None) -> bool:
        return secrets.compare_digest((candidate or "").encode(), token.encode())

    @app.before_request
    def reject_cross_site_request() -> None:
        """Guard against DNS rebinding (the Host header) and cross-site request forgery (the others)."""
        headers, host = request.headers, request.headers.get("Host", "").lower()
        is_same_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
        is_same_site = headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        is_navigation = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        if host not in allowed_hosts or not is_same_origin or not (is_same_site or is_navigation):
            abort(Response("The dashboard answers only its own pages.\n", 403, mimetype="text/plain"))

    @app.before_request
    def require_token() -> None:
        if not (is_valid_token(request.args.get("token")) or is_valid_token(request.cookies.get(cookie_name))):
            abort(Response(render_page("token_required", False), 403))

    @app.after_request
    def set_token_cookie(response: Response) -> Response:
        if is_valid_token(request.args.get("token")):
            response.set_cookie(cookie_name, token, httponly=True, samesite="Lax")
        return response
