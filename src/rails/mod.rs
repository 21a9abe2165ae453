//! Rails' own rules, which join the facts of many files.
