problem_format_version: 2025-09
type: interactive
name: Higher or Lower
uuid: UUID
# credits: Your Name
# license: cc by-sa
limits:
  time_limit: 1 # seconds; leave it out to derive it from the solutions
  memory: 256 # MiB
