"""The students' Assignment List. This file goes in /srv/stats101/students/etc/jupyter/."""

import sys
from pathlib import Path

c = get_config()  # noqa: F821
HUB = Path(sys.prefix).parent

c.Exchange.root = str(HUB / "exchange")
c.CourseDirectory.course_id = HUB.name
# Where the kit's homework goes too, so that a student has one copy to work on and hand in.
c.Exchange.assignment_dir = str(Path.home() / "homework")
