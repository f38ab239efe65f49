"""The main job: prove the catalogue, enumerate, run, and compare with the baseline."""
