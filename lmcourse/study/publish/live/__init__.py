"""Widgets and quizzes for a page with no kernel, recorded while their notebook runs."""
