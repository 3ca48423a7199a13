//! The proxy for an address, from the variables that curl reads and by its rules.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};

use super::{host, is_local};

/// curl's, for a proxy that is reached without TLS.
const USUAL_PORT: u16 = 1080;

/// Fails if a variable names a proxy that cannot be used, since going round it would leak.
pub fn for_url(
    url: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, String> {
    let first = |names: &[&'static str]| {
        let set = |name| Some((name, variable(name).filter(|value| !value.trim().is_empty())?));
        names.iter().copied().find_map(set)
    };
    let named = match url.to_ascii_lowercase().starts_with("https:") {
        true => first(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
        // Under CGI, a request's header can set HTTP_PROXY.
        false => first(&["http_proxy", "all_proxy", "ALL_PROXY"]),
    };
    let host = host(url).unwrap_or_default();
    let exempt = first(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, list)| is_listed(&host, &list));
    let Some((name, address)) = named.filter(|_| !exempt && !is_local(url)) else {
        return Ok(None);
    };
    // The message does not repeat the address, which may hold a password.
    parse(address.trim()).map(Some).ok_or_else(|| {
        format!(
            "{name} is not the address of an HTTP or HTTPS proxy, so nothing was sent; \
            write it like http://proxy.example:3128, or list {host} in NO_PROXY"
        )
    })
}

fn parse(address: &str) -> Option<Proxy> {
    let proxy = Proxy::new(address).ok().filter(|proxy| !proxy.host().is_empty())?;
    let authority = proxy.uri().authority()?;
    let has_port = !authority.as_str().ends_with(proxy.host());
    match proxy.protocol() {
        _ if has_port && authority.port().is_none() => None,
        ProxyProtocol::Http if !has_port => {
            Proxy::new(&format!("http://{authority}:{USUAL_PORT}")).ok()
        }
        ProxyProtocol::Http | ProxyProtocol::Https => Some(proxy),
        _ => None,
    }
}

/// An entry is a domain with all below it, an IP address, or a network such as `10.0.0.0/8`.
fn is_listed(host: &str, list: &str) -> bool {
    let host = host.trim_matches(['[', ']']).trim_end_matches('.');
    let covers = |entry: &str| match host.parse() {
        Ok(address) => is_within(address, entry).unwrap_or(false),
        Err(_) => {
            let domain = entry.trim_start_matches("*.").trim_matches('.').to_ascii_lowercase();
            host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
    };
    list.trim() == "*" || list.split([',', ' ', '\t']).any(covers)
}

fn is_within(address: IpAddr, network: &str) -> Option<bool> {
    let (start, length) = network.split_once('/').unzip();
    let (shared, all) = match (address, start.unwrap_or(network).parse().ok()?) {
        (IpAddr::V4(one), IpAddr::V4(other)) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 32)
        }
        (IpAddr::V6(one), IpAddr::V6(other)) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 128)
        }
        _ => return None,
    };
    Some(shared >= length.map_or(Ok(all), str::parse).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &str) -> Result<String, String> {
        let variable = |name: &str| {
            let mut pairs = variables.split(';').filter_map(|pair| pair.split_once('='));
            pairs.find(|(known, _)| *known == name).map(|(_, value)| value.to_owned())
        };
        let shown = |proxy: Proxy| format!("{}:{}", proxy.host(), proxy.port());
        Ok(for_url(url, variable)?.map(shown).unwrap_or_default())
    }

    #[test]
    fn the_variables_are_read_in_the_order_of_curl() {
        for (url, variables, wanted) in [
            ("https://a.test", "ALL_PROXY=all:1;HTTPS_PROXY=upper:1;https_proxy=low:1", "low:1"),
            ("https://a.test", "ALL_PROXY=all:1;HTTPS_PROXY=upper:1;https_proxy=", "upper:1"),
            ("https://a.test", "http_proxy=plain:1", ""),
            ("http://a.test", "HTTP_PROXY=upper:1;https_proxy=secure:1", ""),
            ("http://a.test", "all_proxy=http://me:p%40ss@all/", "all:1080"),
            ("https://a.test", "https_proxy=https://secure", "secure:443"),
            ("http://localhost:1", "all_proxy=socks5://all:1", ""),
        ] {
            assert_eq!(chosen(url, variables).as_deref(), Ok(wanted), "{variables}");
        }
    }

    #[test]
    fn no_proxy_takes_domains_addresses_and_networks() {
        for (host, list, is_direct) in [
            ("a.corp.test", "other.test, CORP.test", true),
            ("corp.test", ".corp.test", true),
            ("notcorp.test", "corp.test,,", false),
            ("a.test", "*", true),
            ("192.0.2.9", "192.0.2.0/28", true),
            ("192.0.2.99", "192.0.2.0/28,2.99", false),
            ("[2001:db8::1]", "2001:db8::1", true),
        ] {
            let proxy =
                chosen(&format!("https://{host}"), &format!("all_proxy=p:1;NO_PROXY={list}"));
            assert_eq!(proxy.unwrap().is_empty(), is_direct, "{host} in {list}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_neither_skipped_nor_repeated() {
        for address in
            ["socks5h://p:1", "ftp://p:1", "http://me:hush hush@p:1", "p:port", "p:99999"]
        {
            let variables = format!("https_proxy={address};all_proxy=fine:1");
            let why = chosen("https://a.test", &variables).unwrap_err();
            assert!(why.starts_with("https_proxy is not") && !why.contains("hush"), "{why}");
        }
    }
}
