//! What one file says, from its bytes alone.

pub mod ruby;

/// A short string, which needs no allocation.
pub type Name = compact_str::CompactString;

pub mod locale;

pub mod template;

pub mod gherkin;
