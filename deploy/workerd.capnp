# The edge in workerd, for use behind nginx.conf. Run it from the checkout's root, as doorbuster-edge@.service does.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "edge", worker = .edge),
    (name = "assets", disk = "edge/public"),
    # By default a Worker reaches only public addresses, and the origin should not have one.
    (name = "outside", network = (allow = ["public", "private"], tlsOptions = (trustBrowserCas = true))),
  ],
  # Only nginx may reach this: the edge believes the address and the scheme that a request's headers state.
  sockets = [
    (name = "http", address = "127.0.0.1:8801", http = (forwardedProtoHeader = "X-Forwarded-Proto"), service = "edge"),
  ],
);

const edge :Workerd.Worker = (
  modules = [
    (name = "index.js", esModule = embed "../edge/build/index.js"),
    (name = "index_bg.wasm", wasm = embed "../edge/build/index_bg.wasm"),
  ],
  compatibilityDate = "2026-09-01",
  globalOutbound = "outside",
  bindings = [
    (name = "ASSETS", service = "assets"),
    (name = "DOORBUSTER_ORIGIN_URL", fromEnvironment = "DOORBUSTER_ORIGIN_URL"),
    (name = "DOORBUSTER_EDGE_SECRET", fromEnvironment = "DOORBUSTER_EDGE_SECRET"),
    (name = "DOORBUSTER_LINK_SECRET", fromEnvironment = "DOORBUSTER_LINK_SECRET"),
    (name = "DOORBUSTER_LINK_SECRET_ALT", fromEnvironment = "DOORBUSTER_LINK_SECRET_ALT"),
    (name = "DOORBUSTER_BUYER_SECRET", fromEnvironment = "DOORBUSTER_BUYER_SECRET"),
    (name = "DOORBUSTER_BUYER_SECRET_ALT", fromEnvironment = "DOORBUSTER_BUYER_SECRET_ALT"),
    (name = "DOORBUSTER_LOGIN_URL", fromEnvironment = "DOORBUSTER_LOGIN_URL"),
    (name = "DOORBUSTER_LOGOUT_URL", fromEnvironment = "DOORBUSTER_LOGOUT_URL"),
    (name = "DOORBUSTER_ALLOWED_ORIGINS", fromEnvironment = "DOORBUSTER_ALLOWED_ORIGINS"),
    (name = "DOORBUSTER_ADDRESS_LIMIT", fromEnvironment = "DOORBUSTER_ADDRESS_LIMIT"),
    (name = "DOORBUSTER_BUYER_LIMIT", fromEnvironment = "DOORBUSTER_BUYER_LIMIT"),
    (name = "DOORBUSTER_SHOP_NAME", fromEnvironment = "DOORBUSTER_SHOP_NAME"),
    (name = "DOORBUSTER_SHOP_LOGO_URL", fromEnvironment = "DOORBUSTER_SHOP_LOGO_URL"),
    (name = "DOORBUSTER_SHOP_COLOR", fromEnvironment = "DOORBUSTER_SHOP_COLOR"),
    (name = "DOORBUSTER_TURNSTILE_SITE_KEY", fromEnvironment = "DOORBUSTER_TURNSTILE_SITE_KEY"),
    (name = "DOORBUSTER_TURNSTILE_SECRET", fromEnvironment = "DOORBUSTER_TURNSTILE_SECRET"),
    (name = "DOORBUSTER_TURNSTILE_URL", fromEnvironment = "DOORBUSTER_TURNSTILE_URL"),
    (name = "DOORBUSTER_LOGIN_TURNSTILE", fromEnvironment = "DOORBUSTER_LOGIN_TURNSTILE"),
    (name = "DOORBUSTER_LOGIN_LIMIT", fromEnvironment = "DOORBUSTER_LOGIN_LIMIT"),
    (name = "DOORBUSTER_SESSION_DAYS", fromEnvironment = "DOORBUSTER_SESSION_DAYS"),
    (name = "DOORBUSTER_EDGE_URL", fromEnvironment = "DOORBUSTER_EDGE_URL"),
    (name = "DOORBUSTER_ID_SALT", fromEnvironment = "DOORBUSTER_ID_SALT"),
    (name = "DOORBUSTER_OIDC_ISSUER", fromEnvironment = "DOORBUSTER_OIDC_ISSUER"),
    (name = "DOORBUSTER_OIDC_CLIENT_ID", fromEnvironment = "DOORBUSTER_OIDC_CLIENT_ID"),
    (name = "DOORBUSTER_OIDC_CLIENT_SECRET", fromEnvironment = "DOORBUSTER_OIDC_CLIENT_SECRET"),
    (name = "DOORBUSTER_OIDC_NAME", fromEnvironment = "DOORBUSTER_OIDC_NAME"),
    (name = "DOORBUSTER_OIDC_SCOPES", fromEnvironment = "DOORBUSTER_OIDC_SCOPES"),
  ],
);
