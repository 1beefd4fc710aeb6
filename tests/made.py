"""Small files in binary formats, made on the spot."""

import io
from email.message import EmailMessage

import docx


def pdf(*pages, title=""):
    """Each page is some lines of Western text. A page without any is like a scan."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        f"<</Title({title})/CreationDate(D:20260305101500)>>".encode(),
    ]
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
    font += b"/Encoding/WinAnsiEncoding>>>>>>"
    for page in pages:
        lines = (line.replace("(", r"\(").replace(")", r"\)") for line in page.splitlines())
        drawn = "".join(
            ["BT /F 9 Tf 12 TL 30 800 Td", *(f"({line})'" for line in lines), " ET"]
        ).encode("cp1252")
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(drawn), drawn))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents %d 0 R%s>>"
            % (len(objects), font)
        )
    kids = " ".join(f"{5 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    body, places = b"%PDF-1.4\n", b""
    for number, content in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer<</Size %d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        len(body),
    )
    return body + b"xref\n0 %d\n0000000000 65535 f \n" % size + places + trailer


def word(text, title=""):
    document = docx.Document()
    document.core_properties.title = title
    for paragraph in filter(None, text.split("\n")):
        document.add_paragraph(paragraph)
    document.save(file := io.BytesIO())
    return file.getvalue()


def rtf(text, title=""):
    escaped = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in text).replace("\n", "\\par\n")
    return f"{{\\rtf1\\ansi\\ansicpg1252{{\\info{{\\title {title}}}}}{escaped}}}".encode()


def mail(text, title="", subtype="plain", charset="utf-8"):
    message = EmailMessage()
    message["Subject"], message["From"] = title, "desk@example.org"
    message["Date"] = "Thu, 05 Mar 2026 10:15:00 +0100"
    message.set_content(text, subtype, charset, cte="base64")
    return message.as_bytes()
