/* Preloaded, it takes the syncs out of a program, to show what they cost. */
int fsync(int file) { return (void)file, 0; }
int fdatasync(int file) { return (void)file, 0; }
