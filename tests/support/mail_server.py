"""mail_server.py PORT plain|starttls|tls CERTIFICATE KEY: aiosmtpd on loopback, printing each mail as a line of JSON."""

import email
import email.policy
import json
import signal
import ssl
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Printer:
    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        found = {
            "to": envelope.rcpt_tos,
            "headers": {name.lower(): str(value) for name, value in mail.items()},
            "type": mail.get_content_type(),
            "text": mail.get_body(["plain"]).get_content(),
            "html": mail.get_body(["html"]).get_content(),
            "tls": server.transport.get_extra_info("ssl_object") is not None,
        }
        print(json.dumps(found), flush=True)
        return "250 OK"


def check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"etl", b"mail-password"), handled=False)


port, mode, certificate, key = sys.argv[1:]
options = {}
if mode != "plain":
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    options = {"ssl_context": context}
if mode == "starttls":
    options = {"tls_context": context, "require_starttls": True, "auth_required": True, "authenticator": check_login}
Controller(Printer(), hostname="127.0.0.1", port=int(port), server_hostname="localhost", **options).start()
print("ready", file=sys.stderr, flush=True)
signal.pause()
