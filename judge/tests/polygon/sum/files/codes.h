enum { OK = 0, WRONG = 1, MALFORMED = 2, FAILED = 3, POINTS = 7 };
