"""One submission to one verdict: find, repair, run, confine and judge."""
