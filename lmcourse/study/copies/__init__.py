"""A learner's copies of the course's notebooks: how each stands, and mending or updating it."""
