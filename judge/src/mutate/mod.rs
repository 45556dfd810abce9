//! Plants mistakes in accepted solutions.
