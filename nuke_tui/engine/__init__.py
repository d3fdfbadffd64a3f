"""What the workflows share: agents and their budget, waves, grounding, judging, questions and reports."""
