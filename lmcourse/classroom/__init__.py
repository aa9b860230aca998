"""A term of teaching, in a standard nbgrader course folder."""
