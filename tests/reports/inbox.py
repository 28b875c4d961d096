"""A real SMTP server that keeps what it gets."""

import email
import email.policy

from aiosmtpd.controller import Controller


class Inbox:
    def __init__(self, port):
        self.server, self.messages = Controller(self, "127.0.0.1", port), []

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"
