//! Digests of the settings that bear on each kind of result. Comments and gates do not.

use incisor_model::Fingerprint;

const OF_TESTS: [&str; 4] = ["mutate", "project", "mutant", "payloads"];
/// Keys of `[mutate]` that change no verdict.
const NEUTRAL: [&str; 2] = ["break", "jobs"];
/// These bear on both, wherever they stand.
const NAMED: [&str; 3] = ["guards", "sanitisers", "sanitizers"];

pub struct Digests {
    pub tests: Fingerprint,
    pub scan: Fingerprint,
}

impl Digests {
    /// A text that is not TOML counts as empty.
    pub fn of(text: &str) -> Self {
        let mut all: toml::Table = text.parse().unwrap_or_default();
        all.remove("floors");
        if let Some(mutate) = all.get_mut("mutate").and_then(toml::Value::as_table_mut) {
            mutate.retain(|key, _| !NEUTRAL.contains(&key));
        }
        all.retain(|_, value| value.as_table().is_none_or(|it| !it.is_empty()));
        let guards = |key: &str| {
            let value = all.get(key).into_iter();
            let tables =
                value.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all));
            let lists = tables.flat_map(|table| NAMED.iter().filter_map(|key| table.get(key)));
            lists.map(ToString::to_string).collect::<String>()
        };
        let digest = |of_tests: bool| {
            let tables = all.iter().filter(|(key, _)| OF_TESTS.contains(&key.as_str()) == of_tests);
            let own: String = tables.map(|(key, value)| format!("{key}={value}\n")).collect();
            Fingerprint::of(&(own + &guards(if of_tests { "mediation" } else { "mutate" })))
        };
        Self { tests: digest(true), scan: digest(false) }
    }
}
