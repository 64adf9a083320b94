//! What would spoil a sale, and what is going wrong now.
