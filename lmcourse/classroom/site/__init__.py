"""The pages that a course's site has beside its lectures."""
