//! Drafts and their previews.
