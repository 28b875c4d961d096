"""ZIP archives, with a parameters.xml beside the data."""

import io
import zipfile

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
