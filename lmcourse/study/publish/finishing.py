"""The last changes to a page that Sphinx wrote: its formulas, links and pictures."""

import base64
import hashlib
import mimetypes
import posixpath
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from docutils.nodes import make_id
from PIL import Image

from lmcourse.study.publish.folder import BookError
from lmcourse.study.publish.formulas import Formulas

_EMBEDDED = re.compile(r"data:(image/[\w+]+);base64,(.*)", re.DOTALL)
_DELIMITED = re.compile(r"\s*\\[(\[](.*)\\[)\]]\s*", re.DOTALL)
# A formula's place. It takes in the punctuation after it, which would otherwise begin a line.
_PLACE = re.compile(r"\0(\d+)\0(</\w+>)([.,;:?)]*)")


def html_name(page: str) -> str:
    return posixpath.splitext(page)[0] + ".html"


@dataclass(frozen=True)
class Finisher:
    """Finishes the pages in `site`, which were made from those in `folder`."""

    folder: Path
    site: Path
    pages: Collection[str]
    downloads: Collection[str]

    def finish(self, page: str) -> str:
        """Rewrite one page, and return the text of its formulas."""
        path = self.site / html_name(page)
        soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for link in soup.select("article a[href]:not(.headerlink)"):
            self._mend_link(link, page, soup)
        for image in soup.select("article img[src]"):
            self._mend_image(image, page)
        for header in soup.select("article th"):
            if not header.get_text(strip=True):
                header.name = "td"  # a screen reader would announce an empty heading
        for summary in soup.select("summary[aria-label]"):
            del summary["aria-label"]  # myst-nb's label hides the words that are shown
        formulas, written = Formulas(page), []
        for place in soup.select(".math"):
            for number in place.select(".eqno"):
                number.decompose()
            if tex := _DELIMITED.fullmatch(place.get_text()):
                written.append(formulas.html(tex[1], is_block=place.name == "div"))
                place.attrs = {"class": "math"}
                place.string = f"\0{len(written) - 1}\0"  # parsing the MathML would be slow
        text = _PLACE.sub(lambda x: f"{written[int(x[1])]}{x[3]}{x[2]}", str(soup))
        path.write_text(text, encoding="utf-8")
        return "".join(written)

    def _mend_link(self, link: Tag, page: str, soup: BeautifulSoup) -> None:
        """A link to anything that is not in the site becomes plain text."""
        address = urlsplit(str(link["href"]))
        if address.scheme or address.netloc:
            return
        target, fragment = _resolve(address.path, page), unquote(address.fragment)
        if not address.path:
            link["href"] = "#" + (fragment if soup.find(id=fragment) else make_id(fragment))
        elif target in self.downloads or (target not in self.pages and self._bring(target)):
            link["href"], link["download"] = _relative(target, page), ""
        elif target in self.pages:
            section = f"#{make_id(fragment)}" if fragment else ""
            link["href"] = _relative(html_name(target), page) + section
        elif not (self.site / target).is_file() or target.startswith("../"):
            link.unwrap()

    def _mend_image(self, image: Tag, page: str) -> None:
        """A picture is a file of its own, and is loaded when the reader comes near it."""
        source = str(image["src"])
        if embedded := _EMBEDDED.fullmatch(source):
            data, ending = base64.b64decode(embedded[2]), mimetypes.guess_extension(embedded[1])
            target = f"_images/{hashlib.sha256(data).hexdigest()[:16]}{ending}"
            (self.site / "_images").mkdir(exist_ok=True)
            (self.site / target).write_bytes(data)
        elif urlsplit(source).scheme or urlsplit(source).netloc:
            return
        else:
            target = self._find_picture(source, page)
        image["src"], image["loading"] = _relative(target, page), "lazy"
        if "_images/" in str(image.get("alt", "_images/")):  # Sphinx's default is the file's name
            image["alt"] = "A figure"
        if target.endswith(".png") and not {"width", "height", "style"} & set(image.attrs):
            with Image.open(self.site / target) as picture:  # so that the text does not jump
                image["width"], image["height"] = map(str, picture.size)

    def _find_picture(self, source: str, page: str) -> str:
        target = _resolve(source, page)
        is_built = not target.startswith("../") and (self.site / target).is_file()
        if not is_built and not self._bring(target):
            raise BookError(
                f"{page} shows the picture {unquote(source)}, which is not among the pages' files. "
                "Put it beside the page, or correct its name."
            )
        return target

    def _bring(self, name: str) -> bool:
        """Copy a file that a page uses into the site, if it is among the sources."""
        if name.startswith(("../", "/")) or not (self.folder / name).is_file():
            return False
        if not (self.site / name).exists():
            (self.site / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, self.site / name)
        return True


def _resolve(address: str, page: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(address)))


def _relative(target: str, page: str) -> str:
    return quote("../" * page.count("/") + target)
