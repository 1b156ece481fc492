"""scrapyd-deploy builds its egg by running this. The metadata is in pyproject.toml."""

from compileall import compile_dir
from py_compile import PycInvalidationMode

from setuptools import setup
from setuptools.command.bdist_egg import bdist_egg


class CompiledEgg(bdist_egg):
    """Python reads an egg's bytecode only from beside the source, and can save none there.

    Without it, every job and each of its workers would compile the whole package again.
    """

    def call_command(self, cmdname, **options):
        command = super().call_command(cmdname, **options)
        if cmdname == "install_lib":
            compile_dir(
                self.bdist_dir,
                quiet=1,
                legacy=True,
                stripdir=self.bdist_dir,
                invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
            )
        return command


setup(cmdclass={"bdist_egg": CompiledEgg})
