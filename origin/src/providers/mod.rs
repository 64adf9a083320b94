//! The services outside that the origin calls. None of them knows of a store.

pub mod drand;
pub mod mail;
pub mod stripe;
pub mod webhooks;

use reqwest::Client;
use reqwest::redirect::Policy;

/// It follows no redirect, so a request goes only where the settings say.
pub fn client() -> reqwest::Result<Client> {
    Client::builder()
        .redirect(Policy::none())
        .user_agent(concat!("doorbuster/", env!("CARGO_PKG_VERSION")))
        .build()
}
