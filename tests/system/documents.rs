//! What the edge answers a browser that asks for a page.
