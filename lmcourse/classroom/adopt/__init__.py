"""Making a course, keeping its shipped material up to date, and making next year's."""
