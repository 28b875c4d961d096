"""E-mails that are about no provision and no password."""

from collections.abc import Sequence

from markupsafe import Markup
from sqlalchemy.orm import Session

from datapool.provisions.models import Mail

NOTICE = "notice"


def send_notice(session: Session, recipients: Sequence[str], subject: str, text: str) -> None:
    """It goes out once the session is committed."""
    html = Markup('<p style="white-space: pre-wrap">{}</p>').format(text)
    mail = Mail(event=NOTICE, recipients=list(dict.fromkeys(recipients)), text=text, html=str(html))
    mail.subject = " ".join(subject.split())
    session.add(mail)
