"""A sign-in service on loopback. oauthlib's server side checks the requests; Dovecot asks it about tokens."""

import json
import secrets
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from oauthlib.oauth2 import AccessDeniedError, RequestValidator, WebApplicationServer

CLIENT_ID = "my-own-registration"
DOVECOT_SETTINGS = """
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2.conf
}
"""
_PASSDB = """
introspection_mode = post
introspection_url = {issuer}/introspect
tls_ca_cert_file = {ca_file}
username_attribute = email
active_attribute = active
active_value = true
"""


class Rules(RequestValidator):
    """A public client that must use PKCE. Each refresh token is long, as Microsoft's are, and works once."""

    def __init__(self):
        self.client_secret, self.lifetime = None, 3600
        self.codes, self.access, self.refresh = {}, {}, {}

    def issue(self, token, user):
        self.access[token["access_token"]] = (user, time.time() + token["expires_in"])
        self.refresh[token["refresh_token"]] = user

    def validate_client_id(self, client_id, request):
        request.client = SimpleNamespace(client_id=client_id)
        return client_id == CLIENT_ID

    def authenticate_client_id(self, client_id, request):
        return self.validate_client_id(client_id, request) and request.client_secret == self.client_secret

    def validate_redirect_uri(self, client_id, redirect_uri, request):
        return urlsplit(redirect_uri).hostname in ("127.0.0.1", "localhost")

    def save_authorization_code(self, client_id, code, request):
        self.codes[code["code"]] = request

    def validate_code(self, client_id, code, client, request):
        request.user, request.scopes = getattr(self.codes.get(code), "user", None), ["as-granted"]
        return code in self.codes

    def confirm_redirect_uri(self, client_id, code, redirect_uri, client, request):
        return redirect_uri == self.codes[code].redirect_uri

    def get_code_challenge(self, code, request):
        return self.codes[code].code_challenge

    def get_code_challenge_method(self, code, request):
        return "S256"

    def invalidate_authorization_code(self, client_id, code, request):
        del self.codes[code]

    def validate_refresh_token(self, refresh_token, client, request):
        request.user = self.refresh.pop(refresh_token, None)
        return request.user is not None

    def get_original_scopes(self, refresh_token, request):
        return ["as-granted"]

    def save_bearer_token(self, token, request):
        self.issue(token, request.user)

    def client_authentication_required(self, request):
        return False

    def is_pkce_required(self, *_):
        return True

    validate_scopes = validate_response_type = validate_grant_type = is_pkce_required


class SignInService:
    """It shares the certificate of a Dovecot that has DOVECOT_SETTINGS and has not started yet."""

    def __init__(self, dovecot):
        self.reset()
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                headers, body, status = service.respond(self.path, form)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(body or "")}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write((body or "").encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(dovecot.root / "server.pem", dovecot.root / "server.key")
        self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.issuer = f"https://localhost:{self.server.server_port}"
        (dovecot.root / "oauth2.conf").write_text(_PASSDB.format(issuer=self.issuer, ca_file=dovecot.ca_file))

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def reset(self):
        self.rules = Rules()
        self.oauth = WebApplicationServer(
            self.rules,
            token_expires_in=lambda _: self.rules.lifetime,
            refresh_token_generator=lambda _: secrets.token_urlsafe(1500),
        )
        self.user = None  # who sits at the browser; None declines
        self.is_down = False
        self.consents, self.grants = [], []  # the scope of each consent, and the type of each token request
        self.polls = ["authorization_pending", "slow_down"]

    def revoke(self):
        self.rules.access.clear()
        self.rules.refresh.clear()

    def respond(self, path, form):
        url, fields = self.issuer + path, dict(parse_qsl(form or urlsplit(path).query))
        match urlsplit(path).path:
            case _ if self.is_down:
                return {}, "<h1>Down for repairs</h1>", 503
            case "/.well-known/openid-configuration":
                names = ("authorization", "token", "device_authorization")
                return as_json({f"{name}_endpoint": f"{self.issuer}/{name}" for name in names})
            case "/authorization" if self.user is None:
                refusal = AccessDeniedError("The administrator has not consented.", state=fields["state"])
                return {"Location": refusal.in_uri(fields["redirect_uri"])}, "", 302
            case "/authorization":
                self.consents.append(fields["scope"])
                return self.oauth.create_authorization_response(
                    url, scopes=["as-granted"], credentials={"user": self.user}
                )
            case "/device_authorization":
                self.consents.append(fields["scope"])
                offer = {"device_code": "long", "user_code": "WXYZ-1234", "verification_uri": url}
                return as_json(offer | {"interval": 0.01, "expires_in": 20})
            case "/token":
                self.grants.append(fields["grant_type"].rpartition(":")[2])
                if self.grants[-1] == "device_code":
                    return self.poll(fields)
                return self.oauth.create_token_response(url, "POST", form)
            case "/introspect":
                user, ends = self.rules.access.get(fields["token"], ("", 0))
                return as_json({"active": True, "email": user} if time.time() < ends else {"active": False})
        return {}, "Not found", 404

    def poll(self, fields):
        if (fields["client_id"], fields["device_code"]) != (CLIENT_ID, "long"):
            return as_json({"error": "invalid_grant"}, 400)
        if self.polls:
            return as_json({"error": self.polls.pop(0)}, 400)
        token = {name: secrets.token_urlsafe() for name in ("access_token", "refresh_token")}
        self.rules.issue(token := token | {"expires_in": self.rules.lifetime}, self.user)
        return as_json(token)


def as_json(answer, status=200):
    return {"Content-Type": "application/json"}, json.dumps(answer), status
