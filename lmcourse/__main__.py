"""`python -m lmcourse`, for when the `lmcourse` command is not on the PATH."""

from lmcourse.cli import app

if __name__ == "__main__":
    app(prog_name="lmcourse")
