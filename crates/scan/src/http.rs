//! The one way out to the network.

pub(crate) mod pace;
mod proxy;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::http::{HeaderName, Uri};
use ureq::tls::{RootCerts, TlsConfig};

/// Follows no redirect, which could take a key or source text to a host that the user never named.
/// A status of 300 or more is a response like any other, not an error.
pub fn agent(url: &str, timeout: Duration) -> Result<Agent, String> {
    let variable = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
    let proxy = proxy::for_url(url, variable)?;
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is light to build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    // The system's authorities include a company's own.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .proxy(proxy)
        .tls_config(tls.unversioned_rustls_crypto_provider(crypto).build())
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .max_redirects_will_error(false)
        .http_status_as_error(false)
        .user_agent(concat!("incisor/", env!("CARGO_PKG_VERSION")))
        .build();
    Ok(config.new_agent())
}

/// What is wrong and what to do, if trying again would end in the same error.
pub(crate) fn lasting(error: &ureq::Error) -> Option<String> {
    let is_of_tls = match error {
        ureq::Error::Tls(_) | ureq::Error::Rustls(_) => true,
        ureq::Error::Io(error) => error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()),
        _ => false,
    };
    let remedy = match error {
        _ if is_of_tls => {
            "check the address, and that the system or SSL_CERT_FILE has the \
            authority of the server's certificate"
        }
        ureq::Error::ConnectProxyFailed(why) if why.contains("403") || why.contains("407") => {
            "check the proxy's variable and its password"
        }
        ureq::Error::Http(_) | ureq::Error::BadUri(_) => {
            "check the address, the key and the headers"
        }
        _ => return None,
    };
    Some(format!("{error}; {remedy}"))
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

/// In lower case, if it is one.
pub fn header_name(name: &str) -> Option<String> {
    name.parse::<HeaderName>().ok().map(|name| name.to_string())
}
