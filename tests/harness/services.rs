//! The opt-in parts of a world: a mail server, the Stripe stand-in and an OpenID Connect provider.
//!
//! Add them before [`World::serving`]. A setting made before one is added holds for the service too,
//! as a live Stripe key would. One made after holds only for the origins and the edge, as a wrong
//! key would.

use xtask::servers::loopback;
use xtask::services::Service;

use crate::{Api, Mailbox, StripeStandIn, World};

impl World {
    /// mailpit, as the server named `mail`.
    pub async fn with_mail(self) -> Self {
        self.with_service(Service::Mail).await
    }

    /// The stand-in, as the server named `stripe`. It forgets everything if it is killed.
    pub async fn with_stripe(self) -> Self {
        self.with_service(Service::Stripe).await
    }

    /// `oidc-provider`, as the server named `oidc`.
    pub async fn with_oidc(self) -> Self {
        self.with_service(Service::Oidc).await
    }

    async fn with_service(mut self, service: Service) -> Self {
        let edge_url = loopback(self.edge_port());
        if !self.env.has("EDGE_URL") {
            self.env.set("EDGE_URL", &edge_url);
        }
        service.set_up_on_free_ports(&mut self.env).unwrap();
        let env = self.env.clone().with("EDGE_URL", edge_url);
        self.add(service.server(&self.folder, &env).unwrap()).await;
        self.api = Api::new(self.env.clone());
        self
    }
}

impl Api {
    pub fn mailbox(&self) -> Mailbox {
        Mailbox::new(self.client.clone(), self.service_url("MAILBOX"))
    }

    pub fn stripe(&self) -> StripeStandIn {
        StripeStandIn::new(self.client.clone(), self.service_url("STRIPE"))
    }

    /// By its port, since a test may point the origin's address for it elsewhere.
    fn service_url(&self, name: &str) -> String {
        let port = self.env.port(name);
        loopback(port.expect("add the service with `with_mail` or `with_stripe`"))
    }
}
