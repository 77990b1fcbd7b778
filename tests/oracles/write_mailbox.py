"""Has Python's mailbox module write a mailbox of messages in each transfer encoding."""

import mailbox
import sys
from email.message import EmailMessage

box = mailbox.mbox(sys.argv[1])
for encoding in ["8bit", "quoted-printable", "base64"]:
    for charset in ["utf-8", "iso-8859-1"]:
        message = EmailMessage()
        message["Subject"] = "From here on"
        message.set_content("\nFrom the start\n>From a quote\n\n")
        page = f'<p>\nFrom <a href="https://example.org/{encoding}/{charset}/café?a=1&amp;b">us</a>'
        message.add_alternative(page, subtype="html", charset=charset, cte=encoding)
        box.add(message)
box.close()
