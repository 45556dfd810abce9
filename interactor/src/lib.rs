//! A strict token reader and the ICPC exit protocol, for interactors, checkers and validators.
