"""Settings for nbgrader. `lmcourse` and `nbgrader` both read them when run in this folder."""

c = get_config()  # noqa: F821

# Seconds that one cell may run. The first cell also pays for the imports, on a busy machine too.
c.Execute.timeout = 60
