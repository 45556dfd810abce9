"""The harness for a teacher's pytest or unittest files. `start.py` lists its jobs."""
