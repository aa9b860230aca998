"""A JupyterHub for one course. docs/jupyterhub.md makes the folder that this file goes in.

/srv/stats101/     its name is the course's, and that of the Unix group who may log in
    students/      a Python environment with the hub and the class kit, and no solutions
    instructor/    one with all of lmcourse, closed to all but its owner: the instructor
    exchange/      nbgrader's
    state/         the hub's database and secrets, closed to all but root
"""

import pwd
from pathlib import Path

c = get_config()  # noqa: F821
HUB = Path(__file__).resolve().parent

# Only this machine can connect. Put a web server with HTTPS in front, as passwords pass here.
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.db_url = f"sqlite:///{HUB}/state/jupyterhub.sqlite"
c.JupyterHub.cookie_secret_file = f"{HUB}/state/cookie_secret"
c.ConfigurableHTTPProxy.pid_file = f"{HUB}/state/proxy.pid"
c.ConfigurableHTTPProxy.command = ["configurable-http-proxy", "--proxy-timeout=600000"]

# Everyone logs in to a Unix account of their own, which is what keeps their work apart.
c.Authenticator.allowed_groups = {HUB.name}

c.Spawner.http_timeout = c.Spawner.start_timeout = 300  # a class starts all at once
OPTIONS = [
    # Other users of this machine could otherwise listen to a kernel's output.
    "--MappingKernelManager.transport_encryption=required",
    # What has been idle for an hour gives its memory back.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--ServerApp.shutdown_no_activity_timeout=3600",
    # Formgrader's Collect button believes the names, times and links in a submission.
    "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=False",
    "--ServerApp.jpserver_extensions=nbgrader.server_extensions.course_list=False",
    # A login shell would drop lmcourse from the PATH.
    "--ServerApp.terminado_settings={'shell_command': ['bash']}",
    # The environment is not theirs to update.
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
# Adds the lectures that a student's home lacks, as that student. It replaces no file.
LAY_OUT = "import pathlib, lmcourse.study.workspace as w; w.lay_out(pathlib.Path.home())"


def prepare(spawner):
    account = pwd.getpwnam(spawner.user.name)
    Path(account.pw_dir).chmod(0o700)  # many systems let users read each other's homes
    if account.pw_uid == (HUB / "instructor").stat().st_uid:
        programs = HUB / "instructor/bin"
        spawner.cmd = ["jupyterhub-singleuser"]
        spawner.args = [*OPTIONS, "--ContentsManager.allow_hidden=True"]  # for `lmcourse mark`
    else:
        programs = HUB / "students/bin"
        spawner.cmd = ["sh", "-c", 'python -P -c "$0"; exec jupyterhub-singleuser "$@"', LAY_OUT]
        spawner.args = OPTIONS
    spawner.environment = {"PATH": f"{programs}:/usr/local/bin:/usr/bin:/bin"}
    spawner.environment["OPENBLAS_NUM_THREADS"] = "1"  # the cores are shared


c.Spawner.pre_spawn_hook = prepare
