//! The one way out to the network.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// Follows no redirect, which could take a key or source text to a host that the user never named.
/// A status of 300 or more is a response like any other, not an error.
pub fn agent(timeout: Duration) -> Agent {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is light to build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    // The system's authorities include a company's own.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(crypto).build())
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .max_redirects_will_error(false)
        .http_status_as_error(false)
        .user_agent(concat!("incisor/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// The host of an `http` or `https` address.
pub fn host(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host().filter(|host| !host.is_empty())?;
    matches!(uri.scheme_str()?, "http" | "https").then(|| host.to_ascii_lowercase())
}

/// Whether the address is on this machine.
pub fn is_local(url: &str) -> bool {
    host(url).is_some_and(|host| {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host == "localhost" || address.is_ok_and(|address| address.is_loopback())
    })
}
