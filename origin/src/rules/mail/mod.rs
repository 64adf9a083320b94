//! Who gets a mail, and when. `letter` has what it says.

pub mod codes;
pub mod feed;
pub mod reminders;

#[cfg(test)]
mod tests;
