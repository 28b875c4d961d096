"""Archives, and what lies beside the data in them."""

import io
import tarfile
import zipfile

import py7zr
from PIL import Image

from tests.catalogues import element


def packed(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def parameters(**elements):
    """The first element is on line 2, and each has a line of its own."""
    lines = [element(name, content) for name, content in elements.items()]
    return "\n".join(['<UCProcessParameters xmlns="http://www.2ba.nl">', *lines, "</UCProcessParameters>"])


def parcel(data, **elements):
    return packed({"data.xml": data, "parameters.xml": parameters(**elements)})


def checks(answers):
    listed = (element("Check", "", Code=code, SolutionId=choice) for code, choice in answers.items())
    return {"InteractiveChecks": "".join(listed)}


def overrule(verb):
    return {"OverrulePackageMutationCode": "true", "PackageMutationCode": f"{verb}ExistingCatalog"}


def tarred(members, mode="w:gz", **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode, **options) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(_bytes(content))
            archive.addfile(entry, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


def seven_zipped(members, **options):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(_bytes(content), name)
    return buffer.getvalue()


def picture(colour, size=(40, 30), format="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, format)
    return buffer.getvalue()


def _bytes(content):
    return content.encode() if isinstance(content, str) else content
