"""Settings for nbgrader. `lmcourse` and `nbgrader` both read them when run in this folder."""

c = get_config()  # noqa: F821

# With these two, `nbgrader autograde` and formgrader's Autograde button repair each notebook and
# confine its code, as `lmcourse grade` does.
c.Autograde.pre_convert_hook = "lmcourse.classroom.plugin.name_notebooks"
c.Autograde.exporter_class = "lmcourse.classroom.plugin.Grader"

# With these, nbgrader exports only final scores, shows no hidden test, and runs no student's HTML.
c.ExportApp.plugin_class = "lmcourse.classroom.guards.Export"
c.GenerateFeedback.exporter_class = "lmcourse.classroom.guards.Feedback"
c.HTMLExporter.preprocessors = ["lmcourse.classroom.guards.Sanitise"]
# With this, an assignment that nbgrader generates again is first remembered as it went out.
c.GenerateAssignment.exporter_class = "lmcourse.classroom.guards.Release"

# Seconds that one cell may run. Time spent waiting for a busy processor does not count.
c.Execute.timeout = 30

# What else a student's code may use. These are the defaults.
# c.Sandbox.memory_mb = 2048
# c.Sandbox.disk_mb = 256
# c.Sandbox.output_mb = 32
# c.Sandbox.processes = 128
# c.Sandbox.shared = []  # folders that it may read, such as ["/srv/data"]
