//! What one file says, from its bytes alone.
