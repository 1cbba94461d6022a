"""The public interface equals interface.txt, and is explained."""

import os
import unittest
from pathlib import Path

from interface import describe, enum_values, factories, owners, properties
from support import ROOT

PAGES = {
    "cudaalphacomp": "cudaalphacomp.md",
    "cudaannotate": "cudaannotate.md",
    "cudamulscale": "cudamulscale.md",
    "cudaredact": "cudaredact.md",
    "cudaresize": "cudaresize.md",
    "cudastats": "cudastats.md",
    "cudasumln": "measurements.md",
    "cudatonemap": "hdr.md",
    "cudazerocrossing": "measurements.md",
}
PAGES_FOR_ALL = ("embedding.md", "graphics.md", "hdr.md", "measurements.md", "timing.md")


class Interface(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.properties = [
            (factory.get_name(), spec)
            for factory in factories()
            for owner in owners(factory).values()
            for spec in properties(owner)
        ]
        self.assertTrue(self.properties, "the plugin was not found")

    def test_it_equals_the_stored_list(self) -> None:
        stored = Path(__file__).with_name("interface.txt").read_text()
        self.assertEqual(stored, "\n".join(describe(os.environ["CUDAOPS_LIBRARY"])) + "\n")

    def test_every_property_and_choice_has_a_description(self) -> None:
        for element, spec in self.properties:
            with self.subTest(element=element, property=spec.name):
                new_words = set(spec.blurb.lower().split()) - set(spec.nick.lower().split())
                self.assertGreaterEqual(len(new_words), 3, spec.blurb)
                for value in enum_values(spec).values():
                    self.assertNotIn(value.value_name, ("", value.value_nick))

    def test_every_property_and_choice_is_in_the_manual(self) -> None:
        for element, spec in self.properties:
            pages = (PAGES[element], *PAGES_FOR_ALL)
            manual = "".join((ROOT / "docs" / page).read_text() for page in pages)
            names = [spec.name, *(value.value_nick for value in enum_values(spec).values())]
            self.assertEqual([name for name in names if f"`{name}`" not in manual], [], element)
