//! What every stage needs: diagnostics, the documents that users write, and escaped templates.

pub mod diagnostic;
pub mod document;
pub mod markup;
pub mod spelling;
pub mod table_row;
pub mod text;
