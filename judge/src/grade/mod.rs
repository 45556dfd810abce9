//! Grades many submissions.
