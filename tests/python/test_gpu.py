"""The examples and recipes that need a GPU. With none this exits with 77, a skip to Meson."""

import subprocess
import sys
import unittest

import test_examples
import test_recipes
from support import TIMEOUT, run
from test_examples import PROGRAMS


class GpuExamples(unittest.TestCase):
    def test_the_elements_use_the_applications_context(self) -> None:
        lines = run(PROGRAMS / "shared_context").decode().splitlines()
        self.assertEqual([line.split()[-1] for line in lines[:5]], ["102.00"] * 5)
        self.assertEqual(
            lines[5:], [f"{name} used the application's context" for name in ("dimmer", "meter")]
        )

    def test_the_npp_port_gives_the_cpus_results(self) -> None:
        self.assertEqual(run(PROGRAMS / "npp_port_cuda"), test_examples.NppPort.EXPECTED)


class NvidiaRecipes(test_recipes.Recipes):
    on_nvidia = True


if __name__ == "__main__":
    if subprocess.run(PROGRAMS / "shared_context", timeout=TIMEOUT).returncode == 77:
        sys.exit(77)
    unittest.main()
