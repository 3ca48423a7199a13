//! Credentials that their issuers mark with a prefix.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What each is called in a finding, and its pattern. One without a name is as often public or a
/// sample, so it is kept out of what is sent, and is no finding by itself.
const ISSUED: &[(&str, &str)] = &[
    ("An AWS access key", r"(?:AKIA|ASIA)[0-9A-Z]{16}"),
    ("A GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"),
    ("A GitLab token", r"glpat-[\w-]{20,}"),
    ("A Slack token", r"xox[abeprs]-[A-Za-z0-9-]{10,}"),
    ("A Slack webhook", r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    ("A Discord webhook", r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{60,}"),
    ("A Stripe key", r"[sr]k_live_[A-Za-z0-9]{16,}"),
    ("A webhook's secret", r"whsec_[A-Za-z0-9+/]{24,}"),
    ("A model service's key", r"sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}"),
    ("A Google client secret", r"GOCSPX-[\w-]{28}"),
    ("An npm token", r"npm_[A-Za-z0-9]{36}"),
    ("A PyPI token", r"pypi-[\w-]{50,}"),
    ("A Hugging Face token", r"hf_[A-Za-z0-9]{30,}"),
    ("A SendGrid key", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    ("A Shopify token", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("A DigitalOcean token", r"do[opr]_v1_[0-9a-f]{64}"),
    ("", r"[sr]k_test_[A-Za-z0-9]{16,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"),
];

static ANY: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = ISSUED.iter().map(|(_, pattern)| format!("({pattern})")).collect();
    Regex::new(&format!(r"(?-u)\b(?:{})", groups.join("|"))).expect("the tests compile it")
});

pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Option<&'static str>)> {
    ANY.captures_iter(text).map(|groups| {
        let at = groups.iter().skip(1).position(|group| group.is_some());
        (groups.get_match().range(), at.map(|at| ISSUED[at].0).filter(|name| !name.is_empty()))
    })
}
