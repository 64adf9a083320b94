//! Every word that the mails say. A model wrote the translations.

pub mod chinese;
pub mod english;
pub mod french;
pub mod german;
pub mod japanese;
pub mod spanish;
