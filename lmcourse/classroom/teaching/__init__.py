"""What a course teaches, and which of it the students may have today."""
