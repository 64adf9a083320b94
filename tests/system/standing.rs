//! What a buyer has in a sale.
