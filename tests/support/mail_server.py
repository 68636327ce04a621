"""A mail server that demands STARTTLS and the login ann:secret, and prints each message that it gets.

usage: mail_server.py PORT [CERTIFICATE KEY]; with no certificate, it demands nothing.
"""
import email
import email.policy
import signal
import ssl
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Printer:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(f"From: {envelope.mail_from}\nTo: {' '.join(envelope.rcpt_tos)}\nSubject: {message['subject']}")
        print(message.get_content().replace("\r\n", "\n"), flush=True)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"ann", b"secret"), handled=False)


options = {}
if len(sys.argv) > 2:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(*sys.argv[2:4])
    options = dict(tls_context=context, require_starttls=True, authenticator=authenticate, auth_required=True)
Controller(Printer(), hostname="127.0.0.1", port=int(sys.argv[1]), ready_timeout=60, **options).start()
print("listening on", sys.argv[1], file=sys.stderr, flush=True)
signal.pause()
