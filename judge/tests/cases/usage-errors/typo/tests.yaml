time_limt: 2
