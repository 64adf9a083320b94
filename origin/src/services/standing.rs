//! What one buyer has in a sale, and who has anything.
